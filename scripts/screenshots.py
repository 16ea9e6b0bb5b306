"""Rebuild the pictures in docs/ by following the tutorial on the demo. It needs a display of 1366 by 768 or more.

xvfb-run -s "-screen 0 1600x1000x24" python scripts/screenshots.py
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from facegcn_gui.core.evaluation.evaluate import evaluate
from facegcn_gui.core.jobs.workers import stop_workers
from facegcn_gui.demo.clinic import PATIENT, SCHEME
from facegcn_gui.demo.cohort import PLANTED
from facegcn_gui.ui.app import application
from facegcn_gui.ui.panels.study_table import StudyTable
from facegcn_gui.ui.state.background import Latest
from facegcn_gui.ui.window import MainWindow

DOCS = Path(__file__).parent.parent / "docs"
LEFT_MOUTH_CORNER = 54


class Reader:
    """Works the window as the tutorial's reader does."""

    def __init__(self):
        self.app, self.window = application(), MainWindow()
        self.session = self.window.session
        self.window.show()
        self.window.activateWindow()

    def wait(self):
        calm_since = time.monotonic()
        while time.monotonic() - calm_since < 0.7:
            self.app.processEvents()
            time.sleep(0.01)
            workers = (one for owner in (self.window, self.session) for one in owner.findChildren(Latest))
            if self.session.tasks.pending or any(one.busy for one in workers):
                calm_since = time.monotonic()

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(self.window.windowHandle(), QKeySequence(key))
            self.wait()

    def go_to(self, label, position=0):
        self.session.playback.show(self.session.project.catalogue.sequence(label))
        self.session.playback.seek(position)
        self.wait()
        self.window.stage.overlay.setFocus()

    def save(self, name):
        self.wait()
        self.window.statusBar().location.hide()  # It shows the temporary folder.
        self.window.grab().save(str(DOCS / f"{name}.png"))


def look_and_correct(reader):
    reader.go_to("Demo01/Happy", 10)
    reader.press("F")
    reader.save("demo")
    reader.window.docks.show_panel(reader.window.landmark_panel)
    reader.session.selection.select(LEFT_MOUTH_CORNER)
    reader.press("P", *["Ctrl+Shift+Up"] * 3)
    reader.save("correcting")
    reader.press(*["Ctrl+Z"] * 3, "P", "Esc")


def follow_the_patient(reader):
    reader.go_to(f"{PATIENT}/visit1/Happy", 6)
    reader.session.document.choose_scheme(SCHEME)
    reader.press("F", "D", "V")
    reader.save("tracking")
    reader.press("D", "V", "Ctrl+T")
    table = reader.window.findChild(StudyTable)
    QTest.keyClicks(table.filter, f"{PATIENT} happy mouth")
    reader.wait()
    table.view.selectAll()
    reader.save("measuring")
    reader.window.docks.toggle("Study table")
    reader.go_to(f"{PATIENT}/visit1/Happy")
    reader.press("Ctrl+Shift+D")
    reader.save("comparing")
    reader.session.document.choose_scheme(None)


def inspect_a_failure(reader):
    controller = reader.window.match_controller
    controller.setCurrentIndex(0)
    reader.go_to(f"Demo02/{PLANTED}")
    reader.window.match_panel.chooser.family.setCurrentText("PLS")
    reader.press("Y")
    reader.save("inspecting")
    controller.show_evaluations(evaluate(reader.session.project, "pls"))
    reader.save("evaluation")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the demo for the next run")
    kept = parser.parse_args().keep
    with tempfile.TemporaryDirectory() as home:  # Nobody's own layout shows.
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home, XDG_CACHE_HOME=str(kept or home), LOGNAME="you")
        reader = Reader()
        reader.session.opener.open_demo(Path(kept or home, "demo"))
        reader.wait()
        for part in (look_and_correct, follow_the_patient, inspect_a_failure):
            part(reader)
        reader.window.close()
        stop_workers()


if __name__ == "__main__":
    main()
