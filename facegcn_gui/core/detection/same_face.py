"""Check by their faces that files are frames of one take, and find frames of someone else inside one."""

from collections.abc import Sequence

import numpy as np

from ..geometry.alignment import fit_similarities
from ..landmarks import ibug
from ..landmarks.face_model import MIN_POINTS, face_model
from .face_difference import DESCRIPTION_LENGTH, describe_face, point_differences, relief_differences

__all__ = ["describe_face", "face_groups", "is_one_take", "people_in_stills"]

MAX_JOINED_GROUPS = 3  # Only the largest groups look for their scattered frames, which keeps the work linear.
PAIRS_AT_ONCE = 256
# An odd expression can make the reliefs of one face differ a little too much. The points then have the last word.
BORDERLINE, CLEARLY_ALIKE = 1.5, 0.8
MIN_CROWD, CROWD_LIMIT = 6, 0.7
MIN_MAIN_SHARE = 2 / 3  # of a take's frames that must show its main face

# A head moves too far between two frames if it turns by this much, or if its centre travels this far. Noisy
# scanners also place a head less surely, so they are allowed more.
MAX_TURN_DEGREES, MAX_TRAVEL_MM, TRAVEL_PER_NOISE = 16.0, 9.0, 26.0
ASSUMED_NOISE_MM = 0.25  # where there are no descriptions
HEAD_CENTRE = np.array([0.0, 10.0, -20.0])  # in the head frame
OTHER_UNIT_RATIO = 1.5  # Places can't be compared between frames whose sizes differ by this much.
MAX_JUMP_SHARE = 0.05  # of a take's steps, as where the scanner dropped frames


def face_groups(points_mm: np.ndarray, descriptions: Sequence[np.ndarray | None]) -> np.ndarray:
    """Number the people in one supposed take, from 0 for the one with the most frames.

    `points_mm` (frames, 68, 3) are in order of time. `descriptions` come from `describe_face`, and frames that lack one
    are compared by their points. Frames without points can't be judged, and are put in group 0.
    """
    groups, faces = np.zeros(len(points_mm), int), _Faces(points_mm, descriptions)
    if len(faces) > 1:
        groups[faces.frames] = _groups(faces)
    return groups


def people_in_stills(points_mm: np.ndarray, descriptions: Sequence[np.ndarray | None], *, named: bool) -> np.ndarray:
    """As `face_groups`, for single scans that all have points. `named` says that their path names one person.

    Unless that name and most of the faces agree, only faces that are clearly alike are taken for one person's.
    """
    if len(faces := _Faces(points_mm, descriptions)) < max(len(points_mm), 2):
        return face_groups(points_mm, descriptions)
    groups = _groups(faces)
    return groups if named and (groups == 0).mean() >= MIN_MAIN_SHARE else _groups(faces, as_crowd=True)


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
        points = points_mm[self.frames]
        weights = np.isfinite(points).all(2) * ibug.STEADINESS
        self.rotations, scales, middles, goals = fit_similarities(np.nan_to_num(points), face_model().template, weights)
        self.sizes = 1 / scales  # against the average face
        self.centres = middles + np.einsum("pi,pij,p->pj", HEAD_CENTRE - goals, self.rotations, self.sizes)
        turned = (points - middles[:, None]) @ self.rotations.transpose(0, 2, 1)
        self.shapes = scales[:, None, None] * turned + goals[:, None]  # in the head frame

        self.descriptions = np.full((len(self.frames), DESCRIPTION_LENGTH), np.nan, np.float32)
        for row, frame in zip(self.descriptions, self.frames, strict=True):
            if (description := descriptions[frame]) is not None:
                row[:] = description
        # One frame measures its noise only roughly, so it takes the median unless it is clearly noisier.
        noise = self.descriptions[:, 0]
        self.noise_mm = float(np.nanmedian(noise)) if np.isfinite(noise).any() else ASSUMED_NOISE_MM
        noise[:] = np.fmax(self.noise_mm, 0.75 * noise)

    def __len__(self) -> int:
        return len(self.frames)

    def differences(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Measure how much the faces of each pair differ. Above 1, they are two people's."""
        batches = (slice(start, start + PAIRS_AT_ONCE) for start in range(0, len(first), PAIRS_AT_ONCE))
        return np.concatenate([self._batch_differences(first[batch], second[batch]) for batch in batches])

    def _batch_differences(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        differences = np.full(len(first), np.nan)
        if (described := np.isfinite(self.descriptions[first, 0] + self.descriptions[second, 0])).any():
            differences[described] = relief_differences(
                *(self.descriptions[side[described]] for side in (first, second))
            )
        unknown, borderline = np.isnan(differences), (differences > 1) & (differences < BORDERLINE)
        if (asked := unknown | borderline).any():
            first, second, unknown = first[asked], second[asked], unknown[asked]
            # Noisy points can pass for another person's, so a head that stayed in place has the benefit of the doubt.
            in_place = unknown & (self.motions(first, second) <= 1)
            growth = np.sqrt(self.sizes[first] / self.sizes[second])[:, None, None]
            by_points = point_differences(
                self.shapes[first] * growth, self.shapes[second] / growth, allow_noise=in_place
            )
            differences[asked] = np.where(unknown | (by_points < CLEARLY_ALIKE), by_points, differences[asked])
        return differences

    def motions(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Measure how far the head moves within each pair, as a share of the most that a frame's step may be."""
        cosines = (np.einsum("pij,pij->p", self.rotations[first], self.rotations[second]) - 1) / 2
        turns = np.degrees(np.arccos(cosines.clip(-1, 1)))
        travels = np.linalg.norm(self.centres[first] - self.centres[second], axis=1) / self.sizes[first]
        travels[abs(np.log(self.sizes[first] / self.sizes[second])) > np.log(OTHER_UNIT_RATIO)] = 0
        return np.hypot(turns / MAX_TURN_DEGREES, travels / (MAX_TRAVEL_MM + TRAVEL_PER_NOISE * self.noise_mm))


def _groups(faces: _Faces, *, as_crowd: bool = False) -> np.ndarray:
    """Cut the frames into runs wherever the face changes, then join the runs that show the same face."""
    frames = np.arange(len(faces))
    steps = faces.differences(frames[:-1], frames[1:])
    # In a row of different people some are bound to look alike, so it takes more to join them.
    limit = CROWD_LIMIT if as_crowd or (len(faces) >= MIN_CROWD and np.quantile(steps, 0.25) > 1) else 1
    runs = np.append(0, np.cumsum(steps > limit))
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
            alike = faces.differences(np.tile(ends, 2), np.concatenate(partners)).reshape(2, -1).min(0) <= limit
            joining = np.isin(runs, runs[ends[alike]])
            groups[joining], waiting[joining] = groups[members[0]], False
    _, firsts, numbered, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    return np.lexsort([firsts, -sizes]).argsort()[numbered]
