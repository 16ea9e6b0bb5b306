"""Gather what the review judges by: a sequence's points as they stand, and a sample of the project's scans."""

import math
from dataclasses import fields

import numpy as np

from ..landmarks import ibug
from ..landmarks.evidence import Sign, shut_eyes, signs_in_time, signs_on_scans, signs_on_surfaces
from ..landmarks.face_model import has_shape
from ..landmarks.peers import NO_PEERS, Peers
from ..landmarks.points import Findings
from ..landmarks.review import Review
from ..landmarks.schemes import built_in_scheme
from ..project.annotations import RATER_MM, SequenceAnnotations
from ..project.project import Project
from ..project.records import DETECTED, Sequence

MAX_PEERS = 100
TRUST_IN_PEOPLE = 1.5  # A corrected point may be this many times as far out of place as a detected one.
SHUT_EYE_LENIENCE = 1.8  # Shut lids surprise the face model and the first guess more than they do the refiner.


def peer_sequences(project: Project) -> list[Sequence]:
    """Returns all of the project's sequences, or evenly spread ones if there are many."""
    sequences = project.catalogue.sequences()
    return sequences[:: math.ceil(len(sequences) / MAX_PEERS) or 1]


def project_peers(project: Project, landmark_set: str = DETECTED) -> Peers:
    """Samples one frame from each of `peer_sequences`. Corrections play no part."""
    with project.database.reading():
        sequences, scheme = peer_sequences(project), project.sets.scheme(landmark_set)
        firsts = [(one.subject, project.sets.first_points(one, landmark_set)) for one in sequences]
    core = np.array([scheme.index_of_key.get(key, -1) for key in built_in_scheme("ibug68").index_of_key])
    sample = [(subject, first.findings.taking(core)) for subject, first in firsts if first]
    sample = [(subject, found) for subject, found in sample if has_shape(found.points)]
    if not sample:
        return NO_PEERS
    found = _stacked([found for _, found in sample])
    errors = np.nan_to_num(found.expected_error_mm, nan=RATER_MM)
    return Peers.of([subject for subject, _ in sample], signs_on_scans(found.points, errors, found.disagreement_mm))


def points_review(annotated: SequenceAnnotations, peers: Peers) -> tuple[Review, np.ndarray]:
    """The review of the tracked frames' points as they stand, and which of them (frames, 68) need no look."""
    frames = [annotated.frames[place] for place in annotated.tracked]
    found, index_of = _stacked(list(annotated.findings.values())), built_in_scheme("ibug68").index_of_key
    faces = np.array([frame.core_points() for frame in frames])
    settled, placed, propagated = np.isnan(faces[..., 0]), *np.zeros((2, len(frames), ibug.COUNT), bool)
    for row, frame in enumerate(frames):
        settled[row, [index_of[key] for key in frame.accepted & index_of.keys()]] = True
        for key in frame.corrections.keys() & index_of.keys():
            (placed if frame.is_placed(key) else propagated)[row, index_of[key]] = True
        if not has_shape(faces[row]):
            faces[row], settled[row] = found.points[row], True
    signs = signs_on_scans(faces, found.expected_error_mm, found.disagreement_mm) | signs_in_time(annotated.track)
    if annotated.landmark_set == DETECTED:
        signs |= signs_on_surfaces(np.array([frame.known.grooves_mm for frame in frames]))
    # The detector's troubles say nothing of a point that a person has placed, and propagation mends much of them.
    trust = dict.fromkeys(signs, np.select([placed, propagated], [np.inf, 2], 1))
    trust[Sign.VIEWS] = trust[Sign.GROOVE] = np.where(placed | propagated, np.inf, 1)
    trust[Sign.ALONE] = trust[Sign.FEATURE] = np.where(placed | propagated, TRUST_IN_PEOPLE, 1)
    lids = np.where(shut_eyes(found.points), SHUT_EYE_LENIENCE, 1)
    trust = {sign: factors if sign is Sign.FEATURE else factors * lids for sign, factors in trust.items()}
    return Review(signs, annotated.track.times_s, found.at_rim, trust, peers), settled


def _stacked(found: list[Findings]) -> Findings:
    """Several frames' findings as one, with a first axis for the frame."""
    return Findings(*(np.array([getattr(one, field.name) for one in found]) for field in fields(Findings)))
