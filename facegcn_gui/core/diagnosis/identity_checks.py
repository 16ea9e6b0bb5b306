"""Checks of who a sequence shows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..matching.sampling import SampledSequence
from ..project import edits
from .causes import Cause, Code, Mend, unenrolling
from .diagnosis_input import MAX_PEERS, DiagnosisInput

MIRROR_GAIN = 0.2  # of a clear gap in likeness
ALIKE = 0.85  # of the likeness that makes two scans one person


def wrong_label(inputs: DiagnosisInput, suspect: SampledSequence) -> Iterator[Cause]:
    sequence, namesakes, levels = suspect.sequence, inputs.namesakes(suspect), inputs.likenesses.levels
    others = {
        name: float(np.median(inputs.likenesses.between(suspect, own)))
        for name, own in inputs.people.items()
        if name != sequence.subject
    }
    with_namesakes = inputs.likenesses.between(suspect, namesakes) if namesakes else np.zeros(1)
    own = float(np.median(with_namesakes))
    best = max(others, key=others.__getitem__, default=None)
    # Without a namesake to compare it with, a scan must be more like someone else than strangers ever are.
    enough = max(levels.alike, own + levels.gap) if namesakes else levels.twins
    if best and others[best] > enough and (namesakes or suspect is inputs.probe):
        name = inputs.project.catalogue.free_name(best, sequence.session, sequence.name)
        mend = Mend(
            f"Relabel as {inputs.name(best)}",
            "Relabelled",
            partial(edits.relabel, inputs.project, sequence, subject=best, name=name),
        )
        against = f", against {own:.2f} with the other scans of {inputs.name(sequence.subject)}" if namesakes else ""
        text = f"{inputs.name(sequence)} looks like {inputs.name(best)}: their likeness is {others[best]:.2f}{against}."
        yield Cause(Code.WRONG_LABEL, text, sequence, 1 + 0.6 * (others[best] - own) / levels.gap, mend=mend)
    elif namesakes and max(with_namesakes) < levels.unlike:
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
    others = [one for one in inputs.everything.values() if one.sequence.subject != sampled.sequence.subject]
    return bool((inputs.likenesses.between(sampled, others) > inputs.likenesses.levels.twins).any())


def not_enrolled(inputs: DiagnosisInput, suspect: SampledSequence) -> Iterator[Cause]:
    if suspect is inputs.probe and not inputs.enrolled(inputs.subject):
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
    as_is = float(np.median(inputs.likenesses.between(suspect, namesakes)))
    back = float(np.median(inputs.likenesses.of_signature(signature, namesakes)))
    gain = MIRROR_GAIN * inputs.likenesses.levels.gap
    if back > max(as_is + gain, inputs.likenesses.levels.alike):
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
        yield Cause(Code.MIRRORED, text, sequence, 1 + (back - as_is) / gain / 2, mend=mend)


def flipped(inputs: DiagnosisInput, sampled: SampledSequence) -> SampledSequence:
    calmest = inputs.everything[sampled.sequence.id].taking("neutral")
    return replace(calmest, sequence=replace(sampled.sequence, mirrored=not sampled.sequence.mirrored), features={})


def look_alike(inputs: DiagnosisInput, suspect: SampledSequence) -> Iterator[Cause]:
    if suspect is not inputs.probe or inputs.rival not in inputs.people:
        return
    own, rivals = inputs.people[inputs.subject], inputs.people[inputs.rival]
    alike = float(np.median([inputs.likenesses.between(one, rivals) for one in own[:MAX_PEERS]]))
    twins = inputs.likenesses.levels.twins
    if alike > (ALIKE if inputs.run.doubtful else 1) * twins:
        text = (
            f"{inputs.name(inputs.subject)} and {inputs.name(inputs.rival)} look alike: the likeness of"
            f" their scans is {alike:.2f},"
            f" where different people seldom reach {twins:.2f}. They may be relatives, or one person."
        )
        yield Cause(Code.LOOK_ALIKE, text, rivals[0].sequence, alike / (ALIKE * twins))
