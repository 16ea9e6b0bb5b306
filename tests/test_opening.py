"""Where the work on some scans lives, and how opening them finds it."""

import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest

from facegcn_gui.core.jobs.job import Job
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.catalogue import stored_path
from facegcn_gui.core.project.database import APPLICATION_ID
from facegcn_gui.core.project.project import Project
from facegcn_gui.core.project.removal import remove_subject
from facegcn_gui.core.project.tables import FORMATS
from facegcn_gui.core.workflows.detect import detect_frames
from facegcn_gui.core.workflows.opening import (
    ProjectChoice,
    finish_saving_as,
    new_project_path,
    open_paths,
    open_project,
    projects_folder,
)

FORMAT_2 = Path(__file__).parent / "fixtures/format-2.facegcn"
PLACE = [1.0, 2.0, 3.0]


@pytest.fixture
def scans(study, tmp_path):
    return Path(shutil.copytree(study / "scans", tmp_path / "work/scans"))


def opened(path):
    result = open_paths([path], Job())
    assert not isinstance(result, ProjectChoice), result.candidates
    return result.project


def work_on(path):
    """Opens scans, corrects the nose on the first, and returns the project's path."""
    with opened(path) as project:
        frame = next(one for one in project.catalogue.frames() if one.path.is_relative_to(path))
        nose = project.settings.scheme("ibug68").points[30]
        project.history.apply(edits.move_point(frame, nose, np.array(PLACE), "rater"))
        return project.path


def corrections(project):
    own = (project.sets.corrections(sequence).values() for sequence in project.catalogue.sequences())
    return [correction.place.tolist() for some in own for correction in some]


def save_as(old, new):
    with Project(old) as project:
        project.save_as(new)
    finish_saving_as(old, new)
    return new


def unnamed_projects():
    return sorted(path.name for path in projects_folder().glob("*.facegcn"))


@contextmanager
def locked(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        yield


def test_save_as_moves_an_unnamed_project_and_the_folder_then_opens_in_it(scans, tmp_path):
    named = save_as(work_on(scans), tmp_path / "far/away/mine.facegcn")
    with opened(scans) as project:
        assert (project.path, corrections(project), unnamed_projects()) == (named, [PLACE], [])


def test_save_as_copies_a_named_project_and_the_user_then_chooses(scans, tmp_path):
    first = save_as(work_on(scans), tmp_path / "first.facegcn")
    second = save_as(first, tmp_path / "second.facegcn")
    choice = open_paths([scans], Job())
    assert [(one.path, one.holdings.scans, one.holdings.corrections) for one in choice.candidates] == [
        (second, 27, 1),
        (first, 27, 1),
    ]


@pytest.mark.parametrize("is_read", [False, True])
def test_a_renamed_folder_opens_with_its_work(scans, is_read):
    path = work_on(folder := scans / "Demo02")
    if is_read:  # The project then knows its scans by their content, and not only by their dates.
        with Project(path) as project:
            detect_frames(project, route=None)
    renamed = folder.rename(scans / "renamed")
    with opened(renamed) as project:
        frames = project.catalogue.frames()
        assert (project.path, corrections(project), len(frames)) == (path, [PLACE], 6)
        assert all(frame.path.is_relative_to(renamed) for frame in frames)


def test_one_corrected_frame_is_found_from_a_renamed_folder_far_above(scans):
    path = work_on(scans / "Demo01/Happy/007.ply")
    with opened(scans.parent.rename(scans.parent.with_name("renamed"))) as project:
        assert (project.path, corrections(project), len(project.catalogue.frames())) == (path, [PLACE], 27)


@pytest.mark.parametrize("part", ["", "Demo02/Happy"])
def test_a_project_saved_inside_a_folder_is_found_after_that_is_renamed(scans, part):
    save_as(work_on(scans), scans / "mine.facegcn")
    renamed = scans.rename(scans.with_name("renamed"))
    with opened(renamed / part) as project:
        assert (project.path, corrections(project), unnamed_projects()) == (renamed / "mine.facegcn", [PLACE], [])


def test_opening_the_folder_above_keeps_relabels_and_rigid_points(scans):
    with Project(path := work_on(scans / "Demo01")) as project:
        points = project.settings.scheme("ibug68").points
        project.history.apply(edits.relabel(project, project.catalogue.sequences()[0], subject="Ann", name="grin"))
        project.history.apply(edits.set_rigid_points(points[index] for index in (30, 36, 45)))
    with opened(scans) as project:
        sequences = project.catalogue.sequences()
        assert (project.path, len(sequences), sequences[0].label) == (path, 9, "Ann/grin")
        assert (project.settings.rigid_points(), corrections(project)) == ((30, 36, 45), [PLACE])


def test_two_projects_below_a_folder_are_offered_and_never_merged(scans):
    first, second = work_on(scans / "Demo01"), work_on(scans / "Demo02")
    before = first.read_bytes(), second.read_bytes()
    choice = open_paths([scans], Job())
    assert {(one.path, one.holdings.scans, one.holdings.corrections) for one in choice.candidates} == {
        (first, 15, 1),
        (second, 6, 1),
    }
    with open_project(new_project_path(scans), choice.found, Job()).project as project:
        assert (corrections(project), len(project.catalogue.frames()), choice.scans) == ([], 27, 27)
    assert (first.read_bytes(), second.read_bytes()) == before


def test_a_named_project_gets_no_more_scans_unasked(scans, tmp_path):
    named = save_as(work_on(scans / "Demo02"), tmp_path / "mine.facegcn")
    before = named.read_bytes()
    assert [one.path for one in open_paths([scans], Job()).candidates] == [named]
    assert named.read_bytes() == before


def test_a_locked_project_is_offered_and_opens_once_it_is_free(scans):
    path = work_on(scans / "Demo02")
    with locked(path):
        [candidate] = open_paths([scans], Job()).candidates
        assert (candidate.path, candidate.is_locked, candidate.holdings.scans) == (path, True, 6)
    with opened(scans) as project:
        assert (project.path, corrections(project), unnamed_projects()) == (path, [PLACE], [path.name])


def test_an_unrelated_project_that_is_locked_is_passed_over(scans):
    with locked(other := work_on(scans / "Demo02")), opened(scans / "Demo03") as project:
        assert project.path != other


def test_an_unrelated_older_project_and_a_damaged_one_are_left_as_they_are(scans):
    work_on(scans / "Demo02")
    with closing(sqlite3.connect(older := Path(shutil.copy(FORMAT_2, projects_folder())))) as connection, connection:
        connection.execute("UPDATE frames SET path = 'elsewhere/' || id || '.ply'")
    (scans / "notes.facegcn").write_text("not a project " * 50)
    before = older.read_bytes()
    with opened(scans) as project:
        assert (corrections(project), older.read_bytes()) == ([PLACE], before)


def test_a_removed_person_does_not_make_a_named_project_doubtful(scans, tmp_path):
    with Project(named := save_as(work_on(scans), tmp_path / "mine.facegcn")) as project:
        remove_subject(project, "Demo02")
    for path in (scans, scans / "Demo02"):
        with (result := open_paths([path], Job())).project as project:
            assert (project.path, len(project.catalogue.frames()), len(result.addition.left_out)) == (named, 21, 6)


def left_by_the_last_release(name, scans, corrected):
    """A format 2 project in the data folder that holds these scans, with a correction on some."""
    projects_folder().mkdir(parents=True, exist_ok=True)
    path = projects_folder() / name
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(
            f"{''.join(FORMATS[:2])} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 2"
        )
        for id, scan in enumerate(scans, 1):
            labels = [id, str(scan), scan.parts[-3], scan.parts[-2] + scan.stem]
            connection.execute(
                "INSERT INTO sequences (id, source, subject, session, name) VALUES (?, ?, ?, '', ?)", labels
            )
            connection.execute("INSERT INTO frames VALUES (?, ?, 0, ?)", [id, id, stored_path(scan, path.parent)])
            if scan in corrected:
                connection.execute(
                    "INSERT INTO corrections VALUES (?, 'detected', 'ibug68:30', ?, ?, ?, '', 0, 0, 0, 0)", [id, *PLACE]
                )
    return path


@pytest.mark.parametrize("part", ["", "Demo02"])
def test_of_the_last_releases_projects_the_one_that_took_over_the_work_opens(scans, part):
    everything, own = sorted(scans.rglob("*.ply")), sorted(scans.glob("Demo02/*/*.ply"))
    child = left_by_the_last_release("Demo02-0123456789.facegcn", own, own[:1])
    parent = left_by_the_last_release("scans-65350ba356.facegcn", everything, own[:2])
    before = child.read_bytes()
    for _ in range(2):  # The second time, it has been upgraded.
        with opened(scans / part) as project:
            assert (project.path, corrections(project), child.read_bytes()) == (parent, [PLACE] * 2, before)


def test_work_that_the_last_release_failed_to_take_over_is_offered(scans):
    everything, own = sorted(scans.rglob("*.ply")), sorted(scans.glob("Demo02/*/*.ply"))
    child = left_by_the_last_release("Demo02-0123456789.facegcn", own, own[:1])
    parent = left_by_the_last_release("scans-65350ba356.facegcn", everything, everything[:2])
    assert [one.path for one in open_paths([scans], Job()).candidates] == [parent, child]
