import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from shapes import read_rows, sheet, write_obj

from facegcn_gui import api
from facegcn_gui.core.errors import CancelledError, FaceGCNError, ProjectError
from facegcn_gui.core.jobs.job import Job
from facegcn_gui.core.jobs.workers import in_parallel
from facegcn_gui.core.project import cache, edits
from facegcn_gui.core.project.project import Project
from facegcn_gui.core.workflows.opening import open_paths

PLACE = np.array([1.5, -2.25, 30.0])


def correct(project, sequence="Demo01/Neutral", index=30, place=PLACE, author="rater"):
    frame = project.catalogue.frames(project.catalogue.sequence(sequence))[0]
    project.history.apply(edits.move_point(frame, project.settings.scheme("ibug68").points[index], place, author))


def nose(project):
    return api.landmarks(project, "Demo01/Neutral")[0].entry(30)


def test_undo_and_redo_walk_through_every_state(project):
    detected = nose(project).place
    correct(project)
    correct(project, place=None)
    states = [nose(project).state]
    for step in ("undo", "undo", "undo", "redo"):
        getattr(project.history, step)()
        states.append(nose(project).state)
    assert states == ["missing", "corrected", "detected", "detected", "corrected"]
    project.history.undo()
    np.testing.assert_array_equal(nose(project).place, detected)


def test_detecting_again_keeps_a_correction(project, study):
    correct(project)
    assert api.detect(study / "scans/Demo01/Neutral", project, again=True).detected == 1
    np.testing.assert_array_equal(nose(project).place, PLACE)


def test_an_edit_survives_a_killed_process(project_path):
    program = (
        "import os, sys, test_project as t; t.correct(t.Project(sys.argv[1])); os.kill(os.getpid(), t.signal.SIGKILL)"
    )
    done = subprocess.run([sys.executable, "-c", program, project_path], cwd=Path(__file__).parent)
    assert done.returncode == -signal.SIGKILL
    np.testing.assert_array_equal(nose(project_path).place, PLACE)


def test_a_correction_shows_in_every_scheme_that_shares_the_point(project):
    correct(project)
    farkas = api.landmarks(project, "Demo01/Neutral", scheme="farkas")[0]
    np.testing.assert_allclose(farkas.points[farkas.names.index("pronasale")], PLACE)
    assert set(farkas.states) == {"detected", "corrected"}


def test_cancelled_detection_resumes_and_a_changed_scan_is_redone(study, tmp_path):
    scans = shutil.copytree(study / "scans/Demo01/Happy", tmp_path / "Happy")
    job = Job(lambda stage, done, total: job.cancel() if done == 3 else None)
    with pytest.raises(CancelledError):
        api.detect(scans, tmp_path / "p.facegcn", job=job)
    assert api.detect(scans, tmp_path / "p.facegcn").detected == 9
    shutil.copy(scans / "005.ply", scans / "000.ply")
    assert api.detect(scans, tmp_path / "p.facegcn").detected == 1


def test_bad_frames_are_reported_and_the_batch_goes_on(study, tmp_path):
    scans = shutil.copytree(study / "scans/Demo02/Surprise", tmp_path / "Surprise")
    (scans / "002.ply").write_text("ply")
    write_obj(sheet(), scans / "003.obj")
    shutil.copy(scans / "000.ply", scans / "004.ply")
    summary = api.detect(scans, tmp_path / "p.facegcn")
    assert summary.landmarked == 3
    assert "002.ply: not a valid .ply file" in summary.failures[0]
    assert summary.failures[1].endswith("003.obj: no face was found")


def test_a_crashed_worker_costs_only_its_own_task():
    results = dict(in_parallel(lambda task: os._exit(1) if task == 2 else task * 10, [1, 2, 3, 4, 5, 6], Job()))
    assert "crashed" in str(results.pop(2))
    assert results == {1: 10, 3: 30, 4: 40, 5: 50, 6: 60}


def test_a_copy_saved_elsewhere_finds_its_scans(project, tmp_path):
    project.save_as(tmp_path / "deeper/copy.facegcn")
    with Project(tmp_path / "deeper/copy.facegcn") as copy:
        assert copy.catalogue.frames(copy.catalogue.sequences()[0]) == project.catalogue.frames(
            project.catalogue.sequences()[0]
        )


@pytest.mark.parametrize(("first", "then"), [("", "Demo01/Neutral"), ("Demo01/Neutral", ""), ("Demo01", "")])
def test_corrections_are_found_again_from_a_folder_above_or_below(study, tmp_path, first, then):
    scans = shutil.copytree(study / "scans", tmp_path / "scans")
    with open_paths([scans / first], Job())[0] as project:
        correct(project)
    with open_paths([scans / then], Job())[0] as project:
        np.testing.assert_array_equal(nose(project).place, PLACE)


def test_a_newer_project_and_a_foreign_file_are_refused_untouched(project_path, tmp_path):
    with closing(sqlite3.connect(project_path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    (tmp_path / "notes.facegcn").write_text("my notes " * 50)
    for path, cause in ((project_path, "newer"), (tmp_path / "notes.facegcn", "not a FaceGCN Studio project")):
        before = path.read_bytes()
        with pytest.raises(ProjectError, match=cause):
            Project(path, create=True)
        assert path.read_bytes() == before


def test_the_csv_follows_its_contract_and_keeps_formulas_as_text(project, tmp_path):
    correct(project, author="=1+1")
    correct(project, index=8, place=None)
    api.export(project, tmp_path / "out.csv")
    header = "subject,session,sequence,frame,time_s,index,name,x,y,z,unit,state,confidence,author,reviewed"
    rows = read_rows(tmp_path / "out.csv")
    assert (",".join([*rows[0]][:15]), len(rows), rows[68]["time_s"]) == (header, 68 * 27, "0.04")
    assert 0 < float(rows[30]["confidence"]) <= 1
    neutral = [
        ",".join([*row.values()][:15]) for row in rows if (row["subject"], row["sequence"]) == ("Demo01", "Neutral")
    ]
    assert neutral[30] == "Demo01,,Neutral,0,0,30,nose_tip,1.5,-2.25,30,mm,corrected,,'=1+1,true"
    assert neutral[8].startswith("Demo01,,Neutral,0,0,8,chin,,,,mm,missing,")


def test_a_failed_export_leaves_the_earlier_file(project, tmp_path):
    (tmp_path / "out.csv").write_text("earlier")
    job = Job(lambda *_: job.cancel())
    with pytest.raises(FaceGCNError):
        api.export(project, tmp_path / "out.csv", job=job)
    assert [path.read_text() for path in tmp_path.glob("*.csv")] == ["earlier"]


def test_the_cache_is_private_and_drops_what_was_used_longest_ago(tmp_path):
    folder = tmp_path / "cache/project"
    for age, key in enumerate("abc"):
        cache.remember(folder, key, {"values": np.arange(1000.0).reshape(10, 100).T})
        os.utime(folder / key, (age, age))
    assert cache.recall(folder, "a")["values"][1, 0] == 1
    cache.trim(folder, 20_000)
    assert sorted(path.name for path in folder.iterdir()) == ["a", "c"]
    assert folder.stat().st_mode & 0o077 == 0
