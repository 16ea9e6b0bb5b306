"""Check by their faces that files are frames of one take, and find frames of someone else inside one."""

from collections.abc import Sequence

import numpy as np

from ..geometry.alignment import fit_similarities
from ..landmarks import ibug
from ..landmarks.face_model import MIN_POINTS, face_model
from .face_difference import DESCRIPTION_LENGTH, describe_face, point_differences, relief_differences

__all__ = ["describe_face", "face_groups", "is_one_take"]

MAX_JOINED_GROUPS = 3  # Only the largest groups look for their scattered frames, which keeps the work linear.
PAIRS_AT_ONCE = 256
MIN_MAIN_SHARE = 2 / 3  # of a take's frames that must show its main face

# A head moves too far between two frames if it turns by this much, or if its centre travels this far.
MAX_TURN_DEGREES, MAX_TRAVEL_MM = 16.0, 16.0
HEAD_CENTRE = np.array([0.0, 0.0, -40.0])  # in the head frame
MAX_JUMP_SHARE = 0.1  # of a take's steps, as where the scanner dropped frames


def face_groups(points_mm: np.ndarray, descriptions: Sequence[np.ndarray | None]) -> np.ndarray:
    """Number the people in one supposed take, from 0 for the one with the most frames.

    `points_mm` (frames, 68, 3) are in order of time. `descriptions` come from `describe_face`, and frames that lack one
    are compared by their points. Frames without points can't be judged, and are put in group 0.
    """
    groups, faces = np.zeros(len(points_mm), int), _Faces(points_mm, descriptions)
    if len(faces) > 1:
        groups[faces.frames] = _groups(faces)
    return groups


def is_one_take(points_mm: np.ndarray, descriptions: Sequence[np.ndarray | None], numbers: Sequence[int]) -> bool:
    """Say whether frames show one face in continuing motion. In doubt, and with fewer than two faces, they don't.

    The first arguments are those of `face_groups`, and `numbers` come from the files' names, in rising order. A sample
    of neighbouring pairs will do, since motion is judged only between frames whose numbers are close.
    """
    faces = _Faces(points_mm, descriptions)
    if len(faces) < 2:
        return False
    main = _groups(faces) == 0
    if not main.all() and (main.sum() < 3 or main.mean() < MIN_MAIN_SHARE):
        return False
    gaps = np.diff(np.asarray(numbers, float)[faces.frames])
    close = gaps <= 1.5 * np.quantile(gaps, 0.5, method="lower")
    steps = np.flatnonzero(close & main[:-1] & main[1:])
    if not len(steps):
        return False
    return bool((faces.motions(steps, steps + 1) > 1).mean() <= MAX_JUMP_SHARE)


class _Faces:
    """The frames that have points, ready to be compared in pairs by their positions among themselves."""

    def __init__(self, points_mm: np.ndarray, descriptions: Sequence[np.ndarray | None]) -> None:
        points_mm = np.asarray(points_mm, float).reshape(-1, ibug.COUNT, 3)
        self.frames = np.flatnonzero(np.isfinite(points_mm).all(2).sum(1) >= MIN_POINTS)
        self.points = points_mm[self.frames]
        self.descriptions = np.full((len(self.frames), DESCRIPTION_LENGTH), np.nan, np.float32)
        for row, frame in zip(self.descriptions, self.frames, strict=True):
            if (description := descriptions[frame]) is not None:
                row[:] = description
        # One frame measures its noise only roughly, so it takes the median unless it is clearly noisier.
        noise = self.descriptions[:, 0]
        if np.isfinite(noise).any():
            noise[:] = np.fmax(np.nanmedian(noise), 0.75 * noise)

    def __len__(self) -> int:
        return len(self.frames)

    def alike(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Say for each pair whether it shows one person."""
        batches = (slice(start, start + PAIRS_AT_ONCE) for start in range(0, len(first), PAIRS_AT_ONCE))
        return np.concatenate([self._differences(first[batch], second[batch]) for batch in batches]) <= 1

    def _differences(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        differences = relief_differences(self.descriptions[first], self.descriptions[second])
        if (unknown := np.isnan(differences)).any():
            first, second = first[unknown], second[unknown]
            # Noisy points can pass for another person's, so a head that stayed in place has the benefit of the doubt.
            in_place = self.motions(first, second) <= 1
            differences[unknown] = point_differences(self.points[first], self.points[second], allow_noise=in_place)
        return differences

    def motions(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Measure how far the head moves within each pair, as a share of the most that a frame's step may be."""
        (rotations, sizes, centres), (later_rotations, later_sizes, later_centres) = (
            _heads(self.points[frames]) for frames in (first, second)
        )
        cosines = (np.einsum("pij,pij->p", rotations, later_rotations) - 1) / 2
        turns = np.degrees(np.arccos(cosines.clip(-1, 1)))
        travels = np.linalg.norm(centres - later_centres, axis=1) / np.sqrt(sizes * later_sizes)
        return np.hypot(turns / MAX_TURN_DEGREES, travels / MAX_TRAVEL_MM)


def _heads(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each head's rotation into the head frame, its size against the average, and its centre."""
    weights = np.isfinite(points).all(2) * ibug.STEADINESS
    rotations, scales, middles, goals = fit_similarities(np.nan_to_num(points), face_model().template, weights)
    return rotations, 1 / scales, middles + np.einsum("pi,pij->pj", HEAD_CENTRE - goals, rotations) / scales[:, None]


def _groups(faces: _Faces) -> np.ndarray:
    """Cut the frames into runs wherever the face changes, then join the runs that show the same face."""
    frames = np.arange(len(faces))
    runs = np.append(0, np.cumsum(~faces.alike(frames[:-1], frames[1:])))
    groups, waiting = runs.copy(), np.ones(len(faces), bool)
    for _ in range(MAX_JOINED_GROUPS):
        if not waiting.any():
            break
        members = np.flatnonzero(groups == np.bincount(groups[waiting]).argmax())
        waiting[members] = False
        # Each other run's two ends meet the group's nearest frame in time, and its middle one.
        ends = np.flatnonzero(waiting & ((np.diff(runs, prepend=-1) > 0) | (np.diff(runs, append=-1) != 0)))
        if len(ends):
            partners = [ends.clip(members[0], members[-1]), np.full(len(ends), members[len(members) // 2])]
            alike = faces.alike(np.tile(ends, 2), np.concatenate(partners)).reshape(2, -1).any(0)
            joining = np.isin(runs, runs[ends[alike]])
            groups[joining], waiting[joining] = groups[members[0]], False
    _, firsts, numbered, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    return np.lexsort([firsts, -sizes]).argsort()[numbered]
