"""One sequence's skin and head motion, worked out once for whatever measures it."""

from functools import cached_property

import numpy as np

from ..geometry.alignment import UNMOVED, Similarity
from ..jobs.job import Job
from ..landmarks.points import State
from ..landmarks.schemes import Point, Scheme
from ..landmarks.skin import Skin
from ..project.annotations import SequenceAnnotations
from ..registration.asymmetry import movement_asymmetry_mm, regional_excess, regional_size, shape_asymmetry_in
from ..registration.head_frame import head_frame
from ..registration.head_motion import steadied_all
from ..workflows.tracking import sequence_paths, sequence_skins, track_frames

NOWHERE = Similarity(np.eye(3), 1.0, np.full(3, np.nan))  # the move of a frame whose head can't be found


class MovingFace:
    """Its parts are worked out when they are first used. Lists have an entry for each frame."""

    def __init__(self, annotated: SequenceAnnotations, job: Job, known: dict[str, np.ndarray] | None = None) -> None:
        """It takes the rest frame and the head's motion from `known`, or else puts them there for the next time."""
        self.annotated, self._job, self._known = annotated, job, {} if known is None else known
        if "rest" not in self._known:
            self._known["rest"] = np.array([annotated.motion.neutral])
        self.rest = int(self._known["rest"][0])
        self._displacements: dict[Point, np.ndarray] = {}

    @cached_property
    def skins(self) -> list[Skin | None]:
        if len(self.annotated.frames) == 1:  # A study may have hundreds of these, so the workers take them too.
            track_frames(self.annotated.frames, self._job, in_workers=True)
        skins = sequence_skins(self.annotated, self._job)
        return [None if at in self.annotated.someone_else else skin for at, skin in enumerate(skins)]

    @cached_property
    def to_rest(self) -> list[Similarity]:
        """The moves that cancel the head's motion: by the user's choice of rigid landmarks, or else by the skin."""
        if "to_rest" not in self._known:
            self._known["to_rest"] = np.array([np.c_[one.rotation, one.translation] for one in self._head_motion()])
        return [Similarity(move[:, :3], 1.0, move[:, 3]) for move in self._known["to_rest"]]

    def _head_motion(self) -> list[Similarity]:
        if len(self.annotated.frames) == 1:
            return [UNMOVED]
        if self.annotated.motion.by_chosen_points:
            return self.annotated.motion.to_neutral
        if (rest := self.skins[self.rest]) is None:
            return [NOWHERE] * len(self.skins)
        moves = iter(steadied_all([skin for skin in self.skins if skin], rest))
        return [next(moves) if skin else NOWHERE for skin in self.skins]

    @cached_property
    def to_head(self) -> list[Similarity]:
        """The moves into the rest frame's head frame."""
        pose = head_frame(rest) if (rest := self.skins[self.rest]) else NOWHERE
        return [move.then(pose) for move in self.to_rest]

    def displacement_mm(self, point: Point) -> np.ndarray:
        """How far the point is from its place on the rest frame, with the head held still."""
        if point not in self._displacements:
            path = np.array([move(place) for move, place in zip(self.to_rest, self._path(point), strict=True)])
            self._displacements[point] = np.linalg.norm(path - path[self.rest], axis=1)
        return self._displacements[point]

    def _path(self, point: Point) -> np.ndarray:
        """Points that people gave are taken as they are. Others follow the skin, as finding them afresh jitters."""
        frames = self.annotated.frames
        entries = [frame.corrections.get(point.key) or frame.uncorrected(point.key) for frame in frames]
        is_given = any(entry and entry.state != State.DETECTED for entry in entries)
        if is_given or point.ibug is None:
            scheme = Scheme("", (point,))
            return sequence_paths(self.annotated, scheme if is_given else scheme.without_rules(), self._job)[:, 0]
        path = np.full((len(frames), 3), np.nan)
        for at, (skin, entry) in enumerate(zip(self.skins, entries, strict=True)):
            if skin and entry and np.isfinite(entry.place[0]):
                path[at] = skin.landmarks[point.ibug]
        return path

    def shape_asymmetry_mm(self, region: str) -> np.ndarray:
        return np.array([np.nan if one is None else regional_size(one, region) for one in self._shape_maps])

    def movement_asymmetry_mm(self, region: str) -> np.ndarray:
        return np.array([np.nan if one is None else regional_excess(one, region) for one in self._movement_maps])

    @cached_property
    def _shape_maps(self) -> list[np.ndarray | None]:
        pairs = zip(self.skins, self.to_head, strict=True)
        return [shape_asymmetry_in(skin, pose) if skin else None for skin, pose in pairs]

    @cached_property
    def _movement_maps(self) -> list[np.ndarray | None]:
        rest, pairs = self.skins[self.rest], zip(self.skins, self.to_rest, strict=True)
        return [movement_asymmetry_mm(skin, rest, move) if skin and rest else None for skin, move in pairs]
