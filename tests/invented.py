"""A project whose detections are made from known truth, so that tests can plant exactly the faults they mean to."""

from pathlib import Path

import numpy as np
from planted import plant_points

from facegcn_gui.core.io.layouts.recordings import Recording
from facegcn_gui.core.landmarks.points import EVERY_FRAME, Findings
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.adding import add_recordings
from facegcn_gui.core.project.annotations import SequenceAnnotations
from facegcn_gui.core.project.project import Project
from facegcn_gui.demo.cohort import SyntheticSequence, perform
from facegcn_gui.demo.heads import makehuman

FRAMES = 60


class Invented:
    def __init__(self, folder, roll=0):
        frames, _ = perform(SyntheticSequence(Path(), 1, "Surprise", FRAMES))
        self.truth = np.roll(np.array(frames, float)[:, makehuman().ibug68], roll, axis=0)
        self.detected = self.truth + np.random.default_rng(0).normal(0, 0.15, self.truth.shape)
        self.expected, self.at_rim = np.full((FRAMES, 68), 0.8), np.zeros((FRAMES, 68), bool)
        self.project = Project(folder / "invented.facegcn", create=True)
        paths = {number: folder / f"{number}.obj" for number in range(FRAMES)}
        add_recordings(self.project, [Recording("A", "", "take", paths, folder / "*")], confirmed=True)
        [self.sequence] = self.project.catalogue.sequences()
        self.frames, self.points = (
            self.project.catalogue.frames(self.sequence),
            self.project.settings.scheme("ibug68").points,
        )

    def store(self):
        with self.project.history.together():
            for frame, *found in zip(
                self.frames, self.detected, self.expected, 0 * self.expected, self.at_rim, strict=True
            ):
                plant_points(self.project, frame, Findings(*found))

    def correct(self, number, index, offset=0.0, reach=EVERY_FRAME):
        place = self.truth[number, index] + offset
        self.project.history.apply(edits.move_point(self.frames[number], self.points[index], place, "rater", reach))

    def annotated(self):
        return SequenceAnnotations(self.project, self.sequence)

    def errors(self, index):
        return np.linalg.norm(self.annotated().whole_faces_mm[:, index] - self.truth[:, index], axis=1)

    def states(self, index):
        return [frame.core().states[index] for frame in self.annotated().frames]
