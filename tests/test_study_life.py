"""Whatever happens to a study's files, a person's work is never lost, and never silently on the wrong scan or place.

The test keeps its own account of which surface each file holds, and of where each correction is on its surface.
"""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from resaving import TURN, copy_of, resave

from facegcn_gui import api
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.jobs.job import Job
from facegcn_gui.core.landmarks.schemes import built_in_scheme
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.database import ConflictError
from facegcn_gui.core.project.project import Project

SEQUENCES = ("Demo01/Neutral", "Demo02/Surprise")
POINTS = built_in_scheme("ibug68").points
MOVES = {
    "in place": lambda points: points,
    "shifted": lambda points: points + np.ptp(points[:, 0]) / 10,
    "turned": TURN.apply,
    "in another unit": lambda points: points / 1000 if np.ptp(points[:, 0]) > 10 else points * 1000,
}
some = st.integers(0, 11)


class Killed(BaseException):
    """Stops a job at once, as the end of its process would."""


@dataclass(frozen=True)
class Content:
    """What a file holds: which surface, and where that surface's spots are now."""

    surface: int
    spots: np.ndarray  # (68, 3), one beside each landmark; corrections are made to these

    @classmethod
    def of(cls, surface, path, near):
        return cls(surface, Surface(read_scan(path)).closest(near + 2)[0])


class StudyLife(RuleBasedStateMachine):
    def __init__(self, study, start, folder):
        super().__init__()
        self.names, self.root = count(), Path(tempfile.mkdtemp(dir=folder))
        self.folder = shutil.copytree(start, self.root / "study")
        self.scans, self.project = self.folder / "scans", Project(self.folder / "p.facegcn")
        self.files = {}
        for label in SEQUENCES:
            for number, found in api.landmarks(self.project, label).items():
                name = Path(label, f"00{number}.ply")
                self.files[name] = Content.of(next(self.names), self.scans / name, found.points)
        stranger = study / "scans/Demo03/Neutral/000.ply"
        near = api.landmarks(study / "study.facegcn", "Demo03/Neutral")[0].points
        self.strangers = [(stranger, Content.of(next(self.names), stranger, near))]
        self.work = {}  # By the index of the corrected point: the surface that it was placed on.
        self.undoable = []
        self.is_detected = True
        self.correct(0), self.correct(1)

    def teardown(self):
        self.detect(again=False)
        self.work_is_neither_lost_nor_misplaced()
        self.project.close()

    def file(self, which):
        return sorted(self.files)[which % len(self.files)]

    def reopen(self):
        self.project.close()
        self.project, self.undoable = Project(self.folder / "p.facegcn"), []

    @precondition(lambda self: self.is_detected)
    @rule(which=some)
    def correct(self, which):
        index, content = max(self.work, default=26) + 1, self.files[name := self.file(which)]
        [frame] = self.project.catalogue.frames_at(self.scans / name)
        self.project.history.apply(edits.move_point(frame, POINTS[index], content.spots[index], "rater"))
        self.work[index] = content.surface
        self.undoable.append(index)

    @precondition(lambda self: self.undoable)
    @rule()
    def undo(self):
        index = self.undoable.pop()
        with suppress(ConflictError):  # The scan has changed since, so the work stays.
            self.project.history.undo()
            del self.work[index]
        self.undoable.clear()

    @rule()
    def copy_the_study(self):
        scans, old = self.scans.name, self.folder
        self.folder = shutil.copytree(old, self.root / f"copy {next(self.names)}", copy_function=shutil.copy)
        self.scans = self.folder / scans
        self.reopen()

    @rule()
    def rename_the_scans_folder(self):
        self.scans, self.is_detected = self.scans.rename(self.folder / f"scans {next(self.names)}"), False

    @rule(which=some)
    def move_a_sequence(self, which):
        old = self.file(which).parent
        new = old.with_name(f"{old.name.partition(' ')[0]} take {next(self.names)}")
        (self.scans / old).rename(self.scans / new)
        self.files = {(new / name.name if name.parent == old else name): one for name, one in self.files.items()}
        self.is_detected = False

    @rule(first=some, second=some)
    def swap_two_files(self, first, second):
        first, second = self.file(first), self.file(second)
        contents = (self.scans / first).read_bytes(), (self.scans / second).read_bytes()
        (self.scans / second).write_bytes(contents[0]), (self.scans / first).write_bytes(contents[1])
        self.files[first], self.files[second], self.is_detected = self.files[second], self.files[first], False

    @rule(which=some, how=st.sampled_from(list(MOVES)))
    def save_again(self, which, how):
        content, path = self.files[name := self.file(which)], self.scans / self.file(which)
        # The spots are moved along with the vertices, as some moves depend on the size of the whole.
        spots = MOVES[how](np.vstack([content.spots, read_scan(path).vertices]))[:68]
        resave(path, MOVES[how])
        self.files[name], self.is_detected = replace(content, spots=spots), False

    @precondition(lambda self: self.strangers)
    @rule(which=some)
    def overwrite_with_someone_else(self, which):
        path, self.files[name := self.file(which)] = self.strangers.pop()
        shutil.copy(path, self.scans / name)
        self.is_detected = False

    @precondition(lambda self: len(self.files) > 1)
    @rule(which=some)
    def delete(self, which):
        (self.scans / (name := self.file(which))).unlink()
        del self.files[name]

    @rule(again=st.booleans())
    def detect(self, again):
        api.detect(self.scans, self.project, again=again)
        self.is_detected = True

    @rule(after=st.integers(0, 6))
    def kill_a_detection(self, after):
        def report(*_):
            if next(reports) == after:
                raise Killed

        reports = count()
        with suppress(Killed):
            api.detect(self.scans, self.project, again=True, job=Job(report))
        self.reopen()

    @precondition(lambda self: self.is_detected)
    @rule()
    def export_and_import(self):
        api.import_corrections(self.project, api.export(self.project, self.root / "points.csv"))
        self.undoable.clear()

    @invariant()
    def work_is_neither_lost_nor_misplaced(self):
        kept = self.project.database.rows("SELECT point FROM corrections")
        assert sorted(row[0] for row in kept) == sorted(POINTS[index].key for index in self.work)
        shown, flagged = set(), {one.frame.id for one in api.review(self.project) if one.code == "set-aside"}
        for sequence in self.project.catalogue.sequences():
            found, frames = api.landmarks(self.project, sequence.label), self.project.catalogue.frames(sequence)
            assert len({frame.number for frame in frames}) == len(frames)
            for frame in (one for one in frames if one.number in found):
                is_here = frame.path.is_relative_to(self.scans) and frame.path.exists()
                content = self.files[frame.path.relative_to(self.scans)] if is_here else None
                for index in np.flatnonzero(np.array(found[frame.number].states) == "corrected") if is_here else ():
                    assert self.work[index] == content.surface
                    error = np.linalg.norm(found[frame.number].points[index] - content.spots[index])
                    assert error < np.ptp(content.spots, axis=0).max() / 2000
                    shown.add(index)
        if self.is_detected:
            hidden = {index for index, surface in self.work.items() if index not in shown}
            lost = [frame for frame in self.project.catalogue.frames() if not frame.path.exists()]
            assert not hidden or flagged or lost


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_work_is_never_lost_or_silently_misplaced(study, tmp_path):
    api.detect(copy_of(study, tmp_path / "start/scans", *SEQUENCES), tmp_path / "start/p.facegcn")
    run_state_machine_as_test(
        lambda: StudyLife(study, tmp_path / "start", tmp_path),
        settings=settings(max_examples=12, stateful_step_count=10, phases=[Phase.generate]),
    )
