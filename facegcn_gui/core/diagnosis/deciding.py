"""Say which part of the face decided a match, and test that by matching again without it."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..jobs.job import Job
from ..landmarks.augmentation import average_nodes
from ..matching.features.regions import REGIONS, region_of
from ..matching.features.signature import skin_regions
from ..matching.ignoring import ignoring
from ..matching.methods.matcher import Evidence, Part
from ..matching.pseudonyms import DisplayNames
from ..project.project import Project
from ..wording import counted, listed
from .causes import Mend, ignoring_colour
from .rerun import Rerun, evidence_of, with_probe
from .skin_coverage import at_the_edge, skin_places

# Any match can be turned by taking enough away, so a choice only "rests on" parts if these few steps turn it.
MAX_STEPS = 3
SHARE_OF_REGION = 0.8  # A region's landmarks are taken, strongest first, until they hold this much of its evidence.
COLOUR_PARTS = ("colour", "texture")
IMPORTED = "Imported scores can't be worked out again, so what decided them can't be tested."
ONE_PERSON = "The gallery has only one person, so there was no choice to make."


@dataclass(frozen=True)
class Decision:
    """What a match's choice rests on, and what came of matching without that."""

    text: str
    parts: tuple[str, ...] = ()  # as the evidence names them
    landmarks: tuple[int, ...] = ()  # the graph's nodes that they concern
    is_at_edge: bool = False  # Most of them lie where the probe's scan ends.
    rank_without: int | None = None  # of the true person
    mend: Mend | None = None  # It is only offered where it puts the true person first.

    def as_json(self) -> dict[str, object]:
        return {**vars(self), "mend": self.mend and self.mend.title}


@dataclass(frozen=True)
class _Step:
    title: str  # such as "the nose" or "4 chin points"
    parts: list[Part]
    places: np.ndarray  # (places, 3) on the average face


def what_decided(project: Project, run: Rerun, evidence: Evidence | None, name: DisplayNames, job: Job) -> Decision:
    """Takes away what speaks most for the person who came first, until the true person does or the steps run out."""
    if evidence is None:
        return Decision(IMPORTED if run.case.imported else ONE_PERSON)
    lost = run.rank is not None and run.rank > 1
    if lost and (by_colour := _by_colour(project, run, evidence, name, job)):
        return by_colour
    steps, after = list[_Step](), run
    while evidence and (step := _strongest(evidence, -1 if run.rank == 1 else 1, after.probe.sequence.ignored_parts)):
        steps.append(step)
        ignored = (*after.probe.sequence.ignored_parts, *(part.name for part in step.parts))
        probe = replace(run.probe, sequence=replace(run.probe.sequence, ignored_parts=ignored))
        after = with_probe(project, run, probe, job)
        if not lost or after.rank == 1 or len(steps) == MAX_STEPS:
            break
        evidence = evidence_of(project, after, job)
    if not steps:
        return Decision(f"No part of the face favours {name(run.match.candidates[0].subject)}, only the matcher does.")
    return _decision(run, after, steps, name)


def _decision(run: Rerun, after: Rerun, steps: list[_Step], name: DisplayNames) -> Decision:
    parts = [part for step in steps for part in step.parts]
    is_at_edge = at_the_edge(run.probe, np.concatenate([step.places for step in steps])).mean() > 0.5
    what = listed([step.title for step in steps]) + (" at the edge of the scan" if is_at_edge else "")
    them = "them" if len(parts) > 1 else "it"
    winner, new_winner = (one.match.candidates[0].subject for one in (run, after))
    outcome = after.standing(name, since=run)
    if run.rank is None:
        outcome = f"{name(new_winner)} {'still ' if new_winner == winner else ''}ranks first"
    mend = None
    if run.rank != 1 and after.rank == 1:
        edit = partial(ignoring, [run.probe.sequence], after.probe.sequence.ignored_parts)
        mend = Mend(f"Match without {them}", f"Without {them}", edit)
    if mend or (new_winner != winner and run.rank in (1, None)):
        opening = f"The choice of {name(winner)} rests on {what}."
    else:
        opening = f"No small part decides. The most evidence for {name(winner)} comes from {what}."
    return Decision(
        f"{opening} Without {them}, {outcome}.",
        tuple(part.name for part in parts),
        tuple(sorted({node for part in parts for node in part.landmarks})),
        bool(is_at_edge),
        after.rank,
        mend,
    )


def _by_colour(project: Project, run: Rerun, evidence: Evidence, name: DisplayNames, job: Job) -> Decision | None:
    """The decision, if colour outweighs the rest of the margin and shape alone gets the match right."""
    margin = sum(part.amount for part in evidence.splits["region"])
    colour = [part for split in evidence.splits.values() for part in split if part.name in COLOUR_PARTS]
    if not colour or colour[0].amount < margin:
        return None
    sequence = run.probe.sequence
    probe = replace(run.probe, sequence=replace(sequence, colour_ignored=True), features={})
    if (after := with_probe(project, run, probe, job)).rank != 1:
        return None
    text = f"The choice of {name(run.pair[0])} rests on colour. By shape alone, {after.standing(name)}."
    return Decision(text, (colour[0].name,), rank_without=1, mend=ignoring_colour(sequence))


def _strongest(evidence: Evidence, sign: int, ignored: tuple[str, ...]) -> _Step | None:
    """The part that speaks most for the first person, or with a `sign` of -1 for the second."""

    def strongest_first(parts: list[Part]) -> list[Part]:
        speaking = (one for one in parts if sign * one.amount > 0 and one.name not in ignored)
        return sorted(speaking, key=lambda one: -sign * one.amount)

    nodes = average_nodes()
    for part in strongest_first(evidence.splits.get("descriptor", [])):
        return _Step(f"the ratio {part.title}", [part], nodes[list(part.landmarks)])
    for region in strongest_first([one for one in evidence.splits["region"] if one.name in REGIONS]):
        at = REGIONS.index(region.name)
        points = [one for one in evidence.splits.get("landmark", ()) if one.landmarks]
        if own := strongest_first([one for one in points if region_of(nodes[one.landmarks[0]]) == at]):
            held = np.cumsum([sign * one.amount for one in own])
            own = own[: 1 + int((held < SHARE_OF_REGION * held[-1]).sum())]
            return _Step(counted(len(own), f"{region.name} point"), own, nodes[[one.landmarks[0] for one in own]])
        return _Step(f"the {region.name}", [region], skin_places()[skin_regions() == at])
    return None
