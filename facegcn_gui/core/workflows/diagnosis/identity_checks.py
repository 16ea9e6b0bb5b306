"""Tests of who a sequence shows. They use `best`'s signatures, whichever method made the match."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ...project import edits
from ..matches.excerpts import Excerpt
from .causes import Cause, Code, Mend, unenrolling
from .inquiry import Inquiry

CLEARLY_MORE = 0.15  # in likeness
MIRROR_GAIN = 0.05
ALIKE = 0.85  # of the likeness that makes two scans one person


def wrong_label(inquiry: Inquiry, suspect: Excerpt) -> Iterator[Cause]:
    sequence, likes, namesakes = suspect.sequence, inquiry.likenesses(suspect), inquiry.namesakes(suspect)
    others = {
        name: float(np.median([likes[one.sequence.id] for one in own]))
        for name, own in inquiry.people.items()
        if name != sequence.subject
    }
    with_namesakes = [likes[one.sequence.id] for one in namesakes] or [0.0]
    own = float(np.median(with_namesakes))
    best = max(others, key=others.__getitem__, default=None)
    if best and others[best] > max(inquiry.same_person, own + CLEARLY_MORE) and (namesakes or suspect is inquiry.probe):
        name = inquiry.project.free_name(best, sequence.session, sequence.name)
        mend = Mend(
            f"Relabel as {inquiry.name(best)}",
            "Relabelled",
            partial(edits.relabel, inquiry.project, sequence, subject=best, name=name),
        )
        against = f", against {own:.2f} with the other scans of {inquiry.name(sequence.subject)}" * bool(namesakes)
        text = (
            f"{inquiry.name(sequence)} looks like {inquiry.name(best)}: their likeness is {others[best]:.2f}{against}."
        )
        yield Cause(Code.WRONG_LABEL, text, sequence, 1 + 4 * (others[best] - own), mend=mend)
    elif namesakes and max(with_namesakes) < 0.6 * inquiry.same_person:
        agreed = any(inquiry.peers(one) for one in namesakes)
        if agreed or (suspect is inquiry.probe and not any(_claimed(inquiry, one) for one in namesakes)):
            mend = unenrolling(sequence)
            text = (
                f"{inquiry.name(sequence)} doesn't look like the other scans of {inquiry.name(sequence.subject)}"
                f" (likeness {own:.2f}), nor like anyone else here."
            )
            yield Cause(Code.WRONG_LABEL, text, sequence, 1.0 + agreed, mend=None if suspect is inquiry.probe else mend)


def _claimed(inquiry: Inquiry, excerpt: Excerpt) -> bool:
    """Whether it looks like a sequence under another name."""
    likes, name = inquiry.likenesses(excerpt), excerpt.sequence.subject
    return any(
        likes[id] > inquiry.same_person for id, one in inquiry.everything.items() if one.sequence.subject != name
    )


def not_enrolled(inquiry: Inquiry, suspect: Excerpt) -> Iterator[Cause]:
    if suspect is inquiry.probe and all(one.sequence.subject != inquiry.subject for one in inquiry.gallery):
        spare = [one.sequence for one in inquiry.namesakes(suspect) if not one.sequence.enrolled]
        mend = Mend(
            f"Enrol {inquiry.name(inquiry.subject)}",
            "Enrolled",
            partial(edits.set_for_matching, spare, "enrolled", True),
        )
        text = f"{inquiry.name(inquiry.subject)} has no other scan in the gallery, so can't be the answer."
        yield Cause(Code.NOT_ENROLLED, text, suspect.sequence, 2.5, mend=mend if spare else None)


def mirrored(inquiry: Inquiry, suspect: Excerpt) -> Iterator[Cause]:
    """No face is quite symmetrical, so a mirror image is more like the person's other scans once flipped back."""
    sequence, namesakes = suspect.sequence, inquiry.namesakes(suspect)
    if not namesakes or (len(namesakes) == 1 and namesakes[0].sequence.id == inquiry.probe.sequence.id):
        return  # of two scans that disagree, the probe is blamed
    [[signature]] = inquiry.measured([flipped(inquiry, suspect)], "signature")
    as_is, back = (
        float(np.median([likes[one.sequence.id] for one in namesakes]))
        for likes in (inquiry.likenesses(suspect), inquiry.likenesses_of(signature))
    )
    if back > max(as_is + MIRROR_GAIN, inquiry.same_person):
        mend = Mend(
            "Flip it for matching",
            "Flipped",
            partial(edits.set_for_matching, [sequence], "mirrored", not sequence.mirrored),
        )
        text = (
            f"{inquiry.name(sequence)} is a mirror image: flipped, its likeness to the other scans of"
            f" {inquiry.name(sequence.subject)}"
            f" rises from {as_is:.2f} to {back:.2f}."
        )
        yield Cause(Code.MIRRORED, text, sequence, 1 + (back - as_is) / MIRROR_GAIN / 2, mend=mend)


def flipped(inquiry: Inquiry, excerpt: Excerpt) -> Excerpt:
    calmest = inquiry.everything[excerpt.sequence.id].taking("neutral")
    return replace(calmest, sequence=replace(excerpt.sequence, mirrored=not excerpt.sequence.mirrored), features={})


def look_alike(inquiry: Inquiry, suspect: Excerpt) -> Iterator[Cause]:
    if suspect is not inquiry.probe or not inquiry.rival:
        return
    own, rivals = inquiry.people[inquiry.subject], inquiry.people[inquiry.rival]
    alike = float(np.median([inquiry.likenesses(one)[other.sequence.id] for one in own[:8] for other in rivals]))
    if alike > (ALIKE if inquiry.doubtful else 1) * inquiry.same_person:
        text = (
            f"{inquiry.name(inquiry.subject)} and {inquiry.name(inquiry.rival)} look alike: the likeness of"
            f" their scans is {alike:.2f},"
            f" where different people seldom reach {inquiry.same_person:.2f}. They may be relatives, or one person."
        )
        yield Cause(Code.LOOK_ALIKE, text, rivals[0].sequence, alike / (ALIKE * inquiry.same_person))
