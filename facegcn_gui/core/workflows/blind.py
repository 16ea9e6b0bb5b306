"""Choose what a rater is asked to place with all landmarks hidden: a random audit, or a second pass."""

import numpy as np

from ..landmarks import ibug
from ..landmarks.schemes import Point, Scheme
from ..project.annotations import annotations
from ..project.cache import digest
from ..project.project import Project
from ..project.records import Frame
from .comparing import placed_keys

SECOND_PASS = "second pass"  # the usual name of the landmark set that holds one

Question = tuple[Frame, Point]


def audit_sample(
    project: Project, landmark_set: str, scheme: Scheme, count: int, rng: np.random.Generator
) -> list[Question]:
    """Draws points evenly from all of the scheme's on all frames that have landmarks."""
    known = {id for one in project.catalogue.sequences() for id in project.sets.provenances(one, landmark_set)}
    frames = [frame for frame in project.catalogue.frames() if frame.id in known]
    points = scheme.landmarks[len(ibug.JAW) if scheme.name == "ibug68" else 0 :]  # No skin marks the jaw line.
    drawn = rng.choice(len(frames) * len(points), min(count, len(frames) * len(points)), replace=False)
    return [(frames[number // len(points)], points[number % len(points)]) for number in drawn]


def second_pass_sample(project: Project, landmark_set: str, scheme: Scheme, count: int, name: str) -> list[Question]:
    """Lists every point on `count` frames, apart from those that the pass called `name` already has.

    It takes frames that the pass has begun, then those with most points placed by hand, then those with most accepted.
    Among equals the order is arbitrary but repeatable, and it never follows the order of the first pass.
    """
    keys, exists = scheme.index_of_key.keys(), name in project.sets.names()
    ranked, done = [], set[tuple[int, str]]()
    for sequence in project.catalogue.sequences():
        own = project.sets.corrections(sequence, name).keys() if exists else set()
        done |= own
        begun = {id for id, _ in own}
        for one in annotations(project, sequence, landmark_set):
            work = one.frame.id in begun, len(placed_keys(one) & keys), len(one.accepted & keys)
            ranked.append((work, digest(name, sequence.label, one.frame.number), one.frame))
    chosen = sorted(sorted(ranked, key=lambda row: row[:2], reverse=True)[:count], key=lambda row: row[1])
    return [(frame, point) for *_, frame in chosen for point in scheme.landmarks if (frame.id, point.key) not in done]
