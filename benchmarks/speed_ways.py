"""Each feature through the API, the command line and the window; and how time grows with the job."""

import shutil
import subprocess
import sys
from random import random
from unittest.mock import patch

import trimesh
from common import header, row
from speed_inputs import seconds, shown, typical
from speed_window import settle, wait, window_on

from facegcn_gui import api
from facegcn_gui.core.evaluation.evaluate import evaluate
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.project.project import Project
from facegcn_gui.ui.commands.export_dialog import ExportDialog

PROBE = "F001/Angry"


def features(path, window):
    """By name: the API's call, the command's arguments, and what the window does. Features are in the cache."""
    out, project, commands = path.with_suffix(".csv"), window.session.project, window.commands

    def export():
        with patch.object(window.files, "ask_to_save", lambda *_: out):
            commands["export"].trigger()
            window.findChild(ExportDialog).accept()

    return {
        "Export": (lambda: api.export(path, out), ["export", path, "-o", out], export),
        "Review": (lambda: api.review(path), ["review", path], lambda: window.session.document.edited(None)),
        "Identify": (lambda: api.identify(path, PROBE), ["identify", path, PROBE], commands["identify"].trigger),
        "Explain": (lambda: api.explain(path, PROBE), ["explain", path, PROBE], commands["explain"].trigger),
        "Evaluate": (
            lambda: api.evaluate(path),
            ["evaluate", path],
            lambda: window.match_controller._evaluate(lambda job: evaluate(project, job=job)),
        ),
    }


def ways(inputs):
    header("Feature", "People", "API", "Command line", "Window")
    for people in (2, 20):
        path = inputs.people(people)
        with window_on(path) as window:
            for name, (call, arguments, act) in features(path, window).items():
                command = [sys.executable, "-m", "facegcn_gui", *arguments]
                through_api = typical(lambda _, call=call: call(), range(2))
                through_command = seconds(
                    lambda command=command: subprocess.run(command, check=True, capture_output=True)
                )
                through_window = typical(lambda _, act=act: (act(), settle(window)), range(2))
                row(name, str(people), shown(through_api), shown(through_command), shown(through_window))
            window.commands["explain"].trigger()
            settle(window)
            row("Rerun a case after a correction", str(people), "", "", shown(rerun_seconds(window)))


def rerun_seconds(window):
    failure_case, session = window.match_controller.failure_case, window.session
    session.selection.select(39)
    settle(window)
    # To a new place each time, or the cache would have the answer.
    taken = seconds(lambda: (window.stage.pointer.nudge(random(), 0), wait(lambda: not failure_case.is_stale)))
    session.document.undo()
    settle(window)
    return taken


def growth(inputs):
    header("Ten times the", "Before", "After", "Ratio")

    def compare(what, before, after):
        row(what, shown(before), shown(after), f"{after / before:.1f}")

    def detect(scans):
        return typical(lambda _: api.detect(scans, scans.parent / "growth.facegcn", again=True), range(2))

    compare("Frames, to detect", *(detect(inputs.sequence("obj", frames)[0].parent) for frames in (10, 100)))
    mesh, folder = read_scan(inputs.sequence("obj", 10)[0]), inputs.folder / "dense"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    small = trimesh.Trimesh(mesh.vertices, mesh.triangles, process=False)
    large = small.subdivide()
    for name, one in (("small.ply", small), ("large.ply", large.subdivide(range(len(large.faces) // 2)))):
        one.export(folder / name)
    compare("Vertices, to detect", detect(folder / "small.ply"), detect(folder / "large.ply"))
    times = []
    for people in (100, 1000):
        with Project(inputs.multiplied(inputs.people(20), people, 1, 2)) as project:
            times.append(typical(lambda person, project=project: api.identify(project, f"P{person}/take 0"), range(5)))
    compare("People, to identify", *times)
