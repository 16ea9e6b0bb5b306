import multiprocessing
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from facegcn_gui import api
from facegcn_gui.core.errors import ProjectError
from facegcn_gui.core.jobs.job import Job
from facegcn_gui.core.jobs.workers import all_in_parallel, in_worker, stop_workers, worker_count
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.cache import cache_folder
from facegcn_gui.core.project.project import Project
from facegcn_gui.core.project.records import DETECTED


def correct(project, index, x):
    frame = project.catalogue.frames(project.catalogue.sequence("Demo01/Neutral"))[0]
    project.history.apply(
        edits.move_point(frame, project.sets.scheme(DETECTED).points[index], np.array([x, 0, 0]), "rater" * 200)
    )


def corrected_x(project):
    return {
        key: one.place[0]
        for (_, key), one in project.sets.corrections(project.catalogue.sequence("Demo01/Neutral")).items()
    }


def test_a_full_disk_refuses_the_edit_and_keeps_the_earlier_ones(project):
    correct(project, 0, 0)
    project.database.rows("PRAGMA max_page_count = 1")  # the file may no longer grow
    with pytest.raises(ProjectError, match="the disk is full"):
        for index in range(1, 68):
            correct(project, index, index)
    with Project(project.path) as reopened:
        assert list(corrected_x(reopened).values()) == list(range(len(project.history.done)))


def test_two_windows_share_a_project_and_an_undo_never_wipes_the_others_edit(project):
    with Project(project.path) as other:
        correct(project, 1, 1)
        correct(project, 2, 2)
        correct(other, 2, 22)
    with pytest.raises(ProjectError, match="changed elsewhere"):
        project.history.undo()
    project.history.undo()
    assert corrected_x(project) == {"ibug68:2": 22}


def test_a_project_moves_with_its_scans_or_is_relinked_and_never_writes_beside_them(study, tmp_path):
    for person in ("Demo01", "Demo02"):
        shutil.copytree(study / "scans" / person / "Neutral", tmp_path / "old/scans" / person / "Neutral")
    before = {path: path.stat().st_mtime_ns for path in (tmp_path / "old/scans").rglob("*")}
    api.detect(tmp_path / "old/scans", tmp_path / "old/p.facegcn")
    assert {path: path.stat().st_mtime_ns for path in (tmp_path / "old/scans").rglob("*")} == before
    (tmp_path / "old").rename(tmp_path / "new")
    assert api.detect(tmp_path / "new/scans", tmp_path / "new/p.facegcn").detected == 0

    with Project(tmp_path / "new/p.facegcn") as project:
        correct(project, 30, 5)
        (tmp_path / "new/scans").rename(tmp_path / "elsewhere")
        with pytest.warns(match="000.ply: No such file"):
            assert api.landmarks(project, "Demo01/Neutral")[0].points[30, 0] == 5
        with pytest.raises(ProjectError, match="none of the lost scans"):
            api.relink(project, study / "scans/Demo03/Neutral")
        assert api.relink(project, tmp_path / "elsewhere") == 2
        assert api.detect(tmp_path / "elsewhere", project).detected == 0
        assert (len(project.catalogue.sequences()), corrected_x(project)) == (2, {"ibug68:30": 5})


def test_removing_a_person_leaves_nothing_of_them_and_can_be_undone(project):
    api.evaluate(project, "pls")
    points = api.landmarks(project, "Demo02/Neutral")[0].points
    assert points[30].tobytes() in project.path.read_bytes()
    assert any(cache_folder(project.path).iterdir())
    api.remove_subject(project, "Demo02")
    assert points[30].tobytes() not in project.path.read_bytes()
    assert b"Demo02" not in project.path.read_bytes()
    assert not cache_folder(project.path).exists()
    project.history.undo()
    np.testing.assert_array_equal(api.landmarks(project, "Demo02/Neutral")[0].points, points)


@pytest.mark.skipif(not shutil.which("strace"), reason="strace, which sees native code's system calls, isn't installed")
def test_nothing_opens_a_network_socket(study, tmp_path):
    def sockets(program):
        command = [
            "strace",
            "--seccomp-bpf",
            "-f",
            "-qq",
            "-e",
            "trace=socket",
            "-o",
            tmp_path / "calls",
            sys.executable,
            "-c",
            program,
        ]
        subprocess.run(command, cwd=tmp_path, check=True)
        return set(re.findall(r"socket\((\w+)", (tmp_path / "calls").read_text()))

    assert "AF_INET" in sockets("import socket; socket.socket().close()")
    for person in ("Demo01", "Demo02"):
        shutil.copytree(study / "scans" / person / "Neutral", tmp_path / "scans" / person / "Neutral")
    scan = tmp_path / "scans/Demo02/Neutral/000.ply"
    scan.write_bytes(scan.read_bytes().replace(b"skin.jpg", b"http://localhost/skin.jpg"))
    everything = """
import facegcn_gui as facegcn
from PySide6.QtWidgets import QApplication
assert facegcn.detect("scans", "p.facegcn").landmarked == 2
facegcn.train("p.facegcn", "facegcn"), facegcn.train("p.facegcn", "pls"), facegcn.export("p.facegcn", "out.mrk.json")
from facegcn_gui.ui.app import run_window
def start(session):
    session.display.scene_changed.connect(lambda: session.display.scene and QApplication.quit())
    session.opener.open(facegcn.Project("p.facegcn").path)
run_window(start)
"""
    assert sockets(everything) == {"AF_UNIX"}


def test_jobs_from_different_threads_share_the_same_workers():
    workers = set()
    for _ in range(worker_count() + 1):
        with ThreadPoolExecutor(1) as thread:
            workers.add(thread.submit(in_worker, os.getpid, job=Job()).result())
    assert len(workers) <= worker_count()


def test_workers_stop_on_a_system_without_process_tools():
    program = (
        "import os; from facegcn_gui.core.jobs import job, workers;"
        "workers.in_worker(os.getpid, job=job.Job()); workers.stop_workers()"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | {"PATH": ""}, capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_a_worker_that_loads_a_large_library_is_kept():
    growing = "import os, time; os.ballast = b'x' * 400_000_000; time.sleep(1.1)"
    stop_workers()
    all_in_parallel(time.sleep, [0.5] * 2 * worker_count(), Job())
    workers = set(multiprocessing.active_children())
    all_in_parallel(exec, [growing, "import time; time.sleep(2)"], Job())
    assert in_worker(os.getpid, job=Job()) in {one.pid for one in workers}
    assert set(multiprocessing.active_children()) == workers
    stop_workers()


def test_the_list_of_sequences_follows_other_programs_and_forgets_what_was_rolled_back(project):
    def first():
        return project.catalogue.sequences()[0].subject

    sequence = project.catalogue.sequences()[0]
    with pytest.raises(KeyError), project.history.together():
        project.history.apply(edits.relabel(project, sequence, subject="Undone"))
        raise KeyError(first())
    assert first() == "Demo01"
    with Project(project.path) as other:
        other.history.apply(edits.relabel(other, sequence, subject="Elsewhere"))
    assert first() == "Elsewhere"
