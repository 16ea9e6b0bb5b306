"""Rebuild docs/demo.png. Needs a display of at least 1280 by 720, such as xvfb-run's.

python scripts/screenshot.py
"""

import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop

from facegcn_gui.core.workflows.scene import Layer
from facegcn_gui.core.workflows.workers import stop_workers
from facegcn_gui.ui.app import application
from facegcn_gui.ui.window import MainWindow

OUT = Path(__file__).parent.parent / "docs/demo.png"


def main():
    app, window = application(), MainWindow()
    session = window.session

    def settle():
        while session.tasks.pending or session.loader.busy or window.match_panel.thumbnails.busy:
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    with tempfile.TemporaryDirectory() as folder:
        window.show()
        session.open_demo(Path(folder))
        settle()
        session.set(position=10, layers=session.layers | {Layer.PATHS, Layer.CONTOURS}, selected=54)
        window.tabs.setCurrentWidget(window.match_panel)
        window.stage.face_front(18)
        settle()
        window.grab().save(str(OUT))
        window.close()
    stop_workers()


if __name__ == "__main__":
    main()
