"""Time the Scans dialog on a large project of empty files. Needs a display, such as xvfb-run's.

python benchmarks/scans_dialog.py [SEQUENCES] [FRAMES]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from facegcn_gui.core.jobs.job import Job
from facegcn_gui.core.workflows.opening import open_paths
from facegcn_gui.ui.app import application
from facegcn_gui.ui.scans.dialog import ScansDialog
from facegcn_gui.ui.state.background import Latest
from facegcn_gui.ui.window import MainWindow


def main(folder, sequences=5000, frames=2):
    for number in range(sequences):
        (take := folder / f"P{number // 5:04}" / f"take{number % 5}").mkdir(parents=True)
        for frame in range(frames):
            (take / f"{frame:03}.ply").touch()
    app, window = application(), MainWindow()
    window.show()
    window.session.document.open(*open_paths([folder], Job())[:2])

    def timed(title, action):
        """Prints the time until the table is up to date, and the most work that the window's thread did at once."""
        start, stall, step = time.perf_counter(), 0.0, action
        while True:
            before = time.thread_time()
            step()
            app.processEvents()
            stall, step = max(stall, time.thread_time() - before), lambda: time.sleep(0.005)
            workers = window.findChild(ScansDialog).findChildren(Latest)
            if not window.session.tasks.pending and not any(one.busy for one in workers):
                break
        print(f"{title:34}{time.perf_counter() - start:6.2f} s, longest stall {stall:.2f} s")

    timed("Open the dialog", window.commands["grouping"].trigger)
    dialog = window.findChild(ScansDialog)
    page = dialog.sequences
    timed("Change one cell", lambda: page.model.setData(page.model.index(0, 0), "Ann"))
    timed("Select every row", page.table.selectAll)
    page.column.setCurrentIndex(page.column.findData("session"))
    page.value.setText("visit1")
    timed("Set the session of all", page.buttons["set"].click)
    timed("Undo that", window.commands["undo"].trigger)
    timed("Search", lambda: page.search.setText("take3"))
    timed("Preview a pattern", lambda: dialog.pattern.pattern.setText("{subject}/{sequence}/{frame}"))
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
        main(Path(home, "study"), *map(int, sys.argv[1:]))
