"""Tests of who a sequence shows. They use `best`'s signatures, whichever method made the match."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..matching.sampling import SampledSequence
from ..project import edits
from .causes import Cause, Code, Mend, unenrolling
from .diagnosis_input import DiagnosisInput

CLEARLY_MORE = 0.15  # in likeness
MIRROR_GAIN = 0.05
ALIKE = 0.85  # of the likeness that makes two scans one person


def wrong_label(inputs: DiagnosisInput, suspect: SampledSequence) -> Iterator[Cause]:
    sequence, likes, namesakes = suspect.sequence, inputs.likenesses(suspect), inputs.namesakes(suspect)
    others = {
        name: float(np.median([likes[one.sequence.id] for one in own]))
        for name, own in inputs.people.items()
        if name != sequence.subject
    }
    with_namesakes = [likes[one.sequence.id] for one in namesakes] or [0.0]
    own = float(np.median(with_namesakes))
    best = max(others, key=others.__getitem__, default=None)
    if best and others[best] > max(inputs.same_person, own + CLEARLY_MORE) and (namesakes or suspect is inputs.probe):
        name = inputs.project.catalogue.free_name(best, sequence.session, sequence.name)
        mend = Mend(
            f"Relabel as {inputs.name(best)}",
            "Relabelled",
            partial(edits.relabel, inputs.project, sequence, subject=best, name=name),
        )
        against = f", against {own:.2f} with the other scans of {inputs.name(sequence.subject)}" if namesakes else ""
        text = f"{inputs.name(sequence)} looks like {inputs.name(best)}: their likeness is {others[best]:.2f}{against}."
        yield Cause(Code.WRONG_LABEL, text, sequence, 1 + 4 * (others[best] - own), mend=mend)
    elif namesakes and max(with_namesakes) < 0.6 * inputs.same_person:
        agreed = any(inputs.peers(one) for one in namesakes)
        if agreed or (suspect is inputs.probe and not any(_claimed(inputs, one) for one in namesakes)):
            mend = unenrolling(sequence)
            text = (
                f"{inputs.name(sequence)} doesn't look like the other scans of {inputs.name(sequence.subject)}"
                f" (likeness {own:.2f}), nor like anyone else here."
            )
            yield Cause(Code.WRONG_LABEL, text, sequence, 1.0 + agreed, mend=None if suspect is inputs.probe else mend)


def _claimed(inputs: DiagnosisInput, sampled: SampledSequence) -> bool:
    """Whether it looks like a sequence under another name."""
    likes, name = inputs.likenesses(sampled), sampled.sequence.subject
    return any(likes[id] > inputs.same_person for id, one in inputs.everything.items() if one.sequence.subject != name)


def not_enrolled(inputs: DiagnosisInput, suspect: SampledSequence) -> Iterator[Cause]:
    if suspect is inputs.probe and all(one.sequence.subject != inputs.subject for one in inputs.gallery):
        spare = [one.sequence for one in inputs.namesakes(suspect) if not one.sequence.enrolled]
        mend = Mend(
            f"Enrol {inputs.name(inputs.subject)}",
            "Enrolled",
            partial(edits.set_for_matching, spare, "enrolled", True),
        )
        text = f"{inputs.name(inputs.subject)} has no other scan in the gallery, so can't be the answer."
        yield Cause(Code.NOT_ENROLLED, text, suspect.sequence, 2.5, mend=mend if spare else None)


def mirrored(inputs: DiagnosisInput, suspect: SampledSequence) -> Iterator[Cause]:
    """Find a mirror image. No face is quite symmetrical, so flipping it back makes it more like the other scans."""
    sequence, namesakes = suspect.sequence, inputs.namesakes(suspect)
    if not namesakes or (len(namesakes) == 1 and namesakes[0].sequence.id == inputs.probe.sequence.id):
        return  # of two scans that disagree, the probe is blamed
    [[signature]] = inputs.measured([flipped(inputs, suspect)], "signature")
    as_is, back = (
        float(np.median([likes[one.sequence.id] for one in namesakes]))
        for likes in (inputs.likenesses(suspect), inputs.likenesses_of(signature))
    )
    if back > max(as_is + MIRROR_GAIN, inputs.same_person):
        mend = Mend(
            "Flip it for matching",
            "Flipped",
            partial(edits.set_for_matching, [sequence], "mirrored", not sequence.mirrored),
        )
        text = (
            f"{inputs.name(sequence)} is a mirror image: flipped, its likeness to the other scans of"
            f" {inputs.name(sequence.subject)}"
            f" rises from {as_is:.2f} to {back:.2f}."
        )
        yield Cause(Code.MIRRORED, text, sequence, 1 + (back - as_is) / MIRROR_GAIN / 2, mend=mend)


def flipped(inputs: DiagnosisInput, sampled: SampledSequence) -> SampledSequence:
    calmest = inputs.everything[sampled.sequence.id].taking("neutral")
    return replace(calmest, sequence=replace(sampled.sequence, mirrored=not sampled.sequence.mirrored), features={})


def look_alike(inputs: DiagnosisInput, suspect: SampledSequence) -> Iterator[Cause]:
    if suspect is not inputs.probe or not inputs.rival:
        return
    own, rivals = inputs.people[inputs.subject], inputs.people[inputs.rival]
    alike = float(np.median([inputs.likenesses(one)[other.sequence.id] for one in own[:8] for other in rivals]))
    if alike > (ALIKE if inputs.doubtful else 1) * inputs.same_person:
        text = (
            f"{inputs.name(inputs.subject)} and {inputs.name(inputs.rival)} look alike: the likeness of"
            f" their scans is {alike:.2f},"
            f" where different people seldom reach {inputs.same_person:.2f}. They may be relatives, or one person."
        )
        yield Cause(Code.LOOK_ALIKE, text, rivals[0].sequence, alike / (ALIKE * inputs.same_person))
