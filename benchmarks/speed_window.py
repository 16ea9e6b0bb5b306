"""The speed targets of the window, on a real one."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyvista
from common import row
from PySide6.QtCore import QEventLoop, QObject, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from speed_inputs import seconds, shown, typical

from facegcn_gui.core.project.cache import cache_folder
from facegcn_gui.core.workflows.layers import MAP_LAYERS, NEED_SKIN, Layer
from facegcn_gui.ui.app import application
from facegcn_gui.ui.preferences import settings
from facegcn_gui.ui.state.background import Latest
from facegcn_gui.ui.state.view_options import DEFAULT_LAYERS
from facegcn_gui.ui.window import MainWindow

ALL_LAYERS = frozenset(Layer) - NEED_SKIN - {Layer.LABELS, Layer.RINGS, Layer.TRAILS, Layer.STILL_HEAD}
EVERY_LAYER = frozenset(Layer) - MAP_LAYERS - {Layer.UNWRAPPED} | {Layer.DEFORMATION}
BARE_START = """
import os, time, pyvista, pyvistaqt
from PySide6.QtWidgets import QApplication
app, view = QApplication([]), pyvistaqt.QtInteractor(auto_update=False)
view.resize(1280, 720), view.add_mesh(pyvista.Sphere()), view.show()
view.render_window.AddObserver("EndEvent", lambda *_: (print(time.time(), flush=True), os._exit(0)))
app.exec()
"""
OUR_START = """
import os, sys, time
from facegcn_gui.cli.main import main
from facegcn_gui.core.jobs.tuning import tune_memory
tune_memory()  # as `main` does before its imports
from facegcn_gui.ui.stage.viewport import Viewport
paint = Viewport.paintGL
Viewport.paintGL = lambda self: (paint(self), self._drawn is not None and stop())
stop = lambda: (print(time.time(), flush=True), os._exit(0))
main(["open", sys.argv[1]])
"""
FIRST_RUN = """
import sys
from pathlib import Path
from speed_window import longest_stall, window_on
with window_on() as window:
    print(longest_stall(window, lambda: window.session.opener.open(Path(sys.argv[1])), float(sys.argv[2])))
"""


@contextmanager
def window_on(path=None):
    application()
    settings().clear()
    window = MainWindow()
    window.show()
    QTest.qWaitForWindowExposed(window)
    if path:
        window.session.opener.open(path)
        settle(window)
    yield window
    window.close()
    window.deleteLater()


def wait(condition):
    """Sleeps in Qt's loop, which leaves the other threads free as an idle window does."""
    waker = QTimer(interval=5)
    waker.start()
    while not condition():
        application().processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    application().processEvents()


def pause(time_s):
    end = time.perf_counter() + time_s
    wait(lambda: time.perf_counter() > end)


def settle(window):
    workers = [window.queue, *window.findChildren(Latest), *window.session.findChildren(Latest)]
    wait(lambda: not window.session.tasks.pending and not any(one.busy for one in workers))


def bare_redraw(window):
    """Of the same mesh and texture at the same size, in a plain pyvistaqt viewport; and of reading and adding it."""
    from pyvistaqt import QtInteractor

    view, paths = QtInteractor(auto_update=False), [one.frame.path for one in window.session.playback.frames[:6]]
    view.resize(window.stage.viewport.size())
    view.show()

    def add(path):
        view.add_mesh(
            pyvista.read(path), texture=pyvista.read_texture(path.with_suffix(".jpg")), name="face", render=False
        )
        view.view_xy(render=False)
        view.camera.zoom(1.3)
        redraw(None)

    def redraw(_):
        view.update()
        application().processEvents()

    QTest.qWaitForWindowExposed(view)
    adding, bare = typical(add, paths), typical(redraw, range(20))
    view.close()
    return bare, adding


def within(work, bare, ours, target, baseline="a bare redraw"):
    row(work, f"{baseline}, {shown(bare)}", shown(ours), f"{ours / bare:.2f} times", f"{target} times")


def stepping(inputs):
    with window_on(inputs.detected("obj", 100)) as window:
        session, (bare, adding), outside, whole = window.session, bare_redraw(window), [], []
        session.options.layers = ALL_LAYERS
        for position in range(16):
            session.playback.seek(position)
            pause(0.15)
            settle(window)
        for position in range(2, 14):
            outside.append(seconds(lambda position=position: session.playback.seek(position)))
            whole.append(outside[-1] + seconds(application().processEvents))
            assert session.display.scene.request.position == position and session.display.scene.patches
        within("Step to a cached frame, with ten layers on", bare, np.median(whole), 1.2)
        row(
            "Its work outside drawing",
            f"`read` and `add_mesh`, {shown(adding)} in all",
            shown(np.median(outside)),
            "",
            "5 ms",
        )

        session.playback.seek(13)
        settle(window)
        handle, left, plain = window.windowHandle(), Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        start = window.stage.overlay.mapTo(
            window, QPoint(*window.stage.overlay.visible_landmarks()[48].round().astype(int))
        )

        def move(step):
            before = session.display.scene
            QTest.mouseMove(handle, start + QPoint(6 + step, step))
            wait(lambda: session.display.scene is not before)

        QTest.mousePress(handle, left, plain, start)
        within("Drag a landmark, until its dependents have followed", bare, typical(move, range(14)), 1.2)
        window.stage.pointer.escape()
        QTest.mouseRelease(handle, left, plain, start)


def playing(inputs):
    """How many different frames are drawn each second, of a sequence of 100 frames at 25 a second."""
    for name, layers in (("the first view", DEFAULT_LAYERS), ("every layer", EVERY_LAYER)):
        with window_on(inputs.detected("obj", 100)) as window:
            window.session.options.layers = layers
            settle(window)
            window.session.playback.playing = True
            first = frames_drawn(window, 4)
            pause(24)
            later = frames_drawn(window, 4)
            row(
                f"Play with {name}: the first pass, and a later one", "", f"{first:.0f}, {later:.0f} a second", "", "25"
            )


def frames_drawn(window, time_s):
    viewport, drawn = window.stage.viewport, set()
    note = viewport.frameSwapped.connect(lambda: drawn.add(window.session.display.scene.request.position))
    pause(time_s)
    QObject.disconnect(note)
    return len(drawn) / time_s


def run_afresh(*program, folders=("XDG_DATA_HOME",)):
    """The number that a program prints, when each of these variables names an empty folder."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        environment, here = os.environ | dict.fromkeys(folders, folder), Path(__file__).parent
        done = subprocess.run(
            [sys.executable, "-c", *program], check=True, env=environment, cwd=here, capture_output=True
        )
    return float(done.stdout.split()[0])


def unopened(inputs):
    """A copy of a sequence with no project above it, so that the window doesn't ask which one to open."""
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    return shutil.copytree(inputs.sequence("obj", 100)[0].parent, Path(folder, "take"))


def starting(inputs):
    scan = min(unopened(inputs).glob("*.obj"))
    runs = [[-time.time() + run_afresh(*one) for one in ([BARE_START], [OUR_START, scan])] for _ in range(8)]
    bare, ours = np.median(runs[1:], 0)
    within("Start to the first mesh on screen", bare, ours, 1.3, "a bare pyvistaqt window")


def longest_stall(window, start, bare):
    """Between two turns of the event loop, less a bare redraw or the mesh's own drawing, if that took longer."""
    ticks, drawing, viewport = [time.perf_counter()], [0], window.stage.viewport
    paint = viewport.paintGL
    viewport.paintGL = lambda: drawing.append(drawing.pop() + seconds(paint))
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), drawing.append(0)))
    timer.start()
    start()
    settle(window)
    return max((np.diff(ticks) - np.maximum(drawing[:-1], bare)).max(), 0)


def stalls(inputs):
    def report(work, longest):
        row(work, f"a bare redraw, {shown(bare)}", f"{shown(longest)} beyond it", "", "50 ms")

    with window_on(inputs.detected("obj", 100)) as window:
        bare = bare_redraw(window)[0]
        report("The longest stall while detecting", longest_stall(window, window.session.intake.detect_again, bare))
    scans, unused = inputs.sequence("wrl", 10)[0].parent, ("XDG_DATA_HOME", "NUMBA_CACHE_DIR")
    report(
        "The same on a first run, while inner loops compile", run_afresh(FIRST_RUN, scans, str(bare), folders=unused)
    )
    with window_on(inputs.people(20)) as window:
        for model in cache_folder(window.session.project.path).glob("*"):
            model.unlink()
        window.match_panel.chooser.family.setCurrentText("Face-GCN")
        report("The longest stall while training", longest_stall(window, window.commands["train"].trigger, bare))


def resident_gigabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e9


def opening(inputs):
    path = inputs.multiplied(inputs.detected("obj", 100), 101, 6, 100)
    with window_on() as window:
        session, sizes = window.session, []
        taken = seconds(lambda: (session.opener.open(path), wait(lambda: session.display.scene)))
        row("Open 606 sequences of 100 frames, to the first mesh", "", shown(taken), "", "1 s")
        settle(window)
        for sequence in session.project.catalogue.sequences()[:4]:
            session.playback.show(sequence)
            for position in range(100):
                with session.batch:
                    session.playback.scrubbing = True
                    session.playback.seek(position)
                wait(lambda: not session.display.loader.busy)
            sizes.append(resident_gigabytes())
        row(
            "The window's memory after 100 and 400 frames",
            "",
            f"{sizes[0]:.2f} and {sizes[-1]:.2f} GB",
            "",
            "no growth",
        )


CASES = (stepping, playing, starting, stalls, opening)
