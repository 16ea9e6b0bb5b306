"""Rebuild the pictures in docs/ from the demo. Needs a display of at least 1280 by 720, such as xvfb-run's.

python scripts/screenshots.py
"""

import os
import tempfile
import time
from pathlib import Path

from facegcn_gui.core.evaluation.evaluate import evaluate
from facegcn_gui.core.jobs.workers import stop_workers
from facegcn_gui.core.workflows.layers import Layer
from facegcn_gui.demo.cohort import PLANTED
from facegcn_gui.ui.app import application
from facegcn_gui.ui.state.background import Latest
from facegcn_gui.ui.window import MainWindow

DOCS = Path(__file__).parent.parent / "docs"


def take_pictures(folder):
    app, window = application(), MainWindow()
    session = window.session

    def settle():
        calm_since = time.monotonic()
        while time.monotonic() - calm_since < 0.5:
            app.processEvents()
            time.sleep(0.01)
            if session.tasks.pending or any(
                one.busy for owner in (window, session) for one in owner.findChildren(Latest)
            ):
                calm_since = time.monotonic()

    def save(name):
        settle()
        window.statusBar().location.hide()  # It shows the temporary folder.
        window.grab().save(str(DOCS / name))

    window.show()
    session.opener.open_demo(folder)
    settle()
    with session.batch:
        session.playback.seek(10)
        session.options.layers |= {Layer.PATHS, Layer.CONTOURS}
        session.selection.select(54)
    window.docks.show_panel(window.match_panel)
    window.stage.face_front(18)
    save("demo.png")

    session.playback.show(session.project.catalogue.sequence(f"Demo02/{PLANTED}"))
    window.match_panel.chooser.family.setCurrentText("PLS")
    window.commands["explain"].trigger()
    settle()
    table = window.match_controller.compare_page.evidence.table
    table.setCurrentItem(table.topLevelItem(0))
    save("inspecting.png")

    window.match_controller.show_evaluations(evaluate(session.project, "pls"))
    save("evaluation.png")
    window.close()
    stop_workers()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_CACHE_HOME=home, XDG_DATA_HOME=home)  # Nobody's own layout shows.
        take_pictures(Path(home, "demo"))
