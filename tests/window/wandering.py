"""A seeded user who does anything at all: every action, clicks, drags, and answers to whatever is asked."""

from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QInputDialog, QMessageBox, QPushButton, QTabBar

from facegcn_gui.core.jobs.log import explained
from facegcn_gui.core.project.tables import FRAME_TABLES
from facegcn_gui.ui.commands.file_commands import FileCommands
from facegcn_gui.ui.scans.dialog import ScansDialog

LEFT_ALONE = {"quit", "close", "demo", "log", "save_as", "reveal"}  # these leave the project or the program
SLOW = {"train", "identify", "explain", "evaluate", "evaluate_again", "verify", "export_animation"}
SLOW |= {
    "detect_again",
    "photograph",
    "screenshot",
    "remove_subject",
    "case_report",
    "evaluation_report",
    "evaluation_plots",
    "evaluation_scores",
    "evaluate_imported",
}
Flag = QItemSelectionModel.SelectionFlag
MIN_EDITS = 4
TEXT = QInputDialog.InputMode.TextInput
TYPED = ("", "<b>7", "Demo02", "Happy", "60", "1", "cm", "=1+1")
PATTERNS = ("{subject}/{sequence}/{frame}", "{group}/{subject}/{frame}", "{subject}/{session}/*", "{subject")
TABLES = ("sequences", "frames", "custom_points", "landmark_sets", *FRAME_TABLES)


def contents(project):
    settings = project.database.rows(
        "SELECT * FROM settings WHERE name IN ('rigid_points', 'fps', 'unit', 'measurements')"
    )
    return [sorted(map(repr, map(tuple, project.database.rows(f"SELECT * FROM {table}")))) for table in TABLES] + [
        settings
    ]


def wander(user, folder, seed, steps):
    """Returns what the window said in message boxes. Afterwards every edit has been undone."""
    rng, window, said = np.random.default_rng(seed), user.window, []
    written = {}  # by the title of the dialog that will ask for each
    ids = [id for id in window.commands if id not in LEFT_ALONE]
    chances = np.array([0.1 if id in SLOW else 1 for id in ids])

    def answer():
        """Also runs inside the event loops of modal dialogs."""
        for dialog in (one for one in window.findChildren(QDialog) if one.isVisible()):
            if isinstance(dialog, ScansDialog):  # It stays open while the user works.
                continue
            if isinstance(dialog, QMessageBox):
                said.append(dialog.text())
            if isinstance(dialog, QInputDialog) and dialog.inputMode() == TEXT and not dialog.comboBoxItems():
                dialog.setTextValue(f"<b>{rng.integers(99)}")
            dialog.accept() if rng.random() < 0.7 else dialog.reject()

    def name_a_file(_, title, kinds):
        if title != "Export the table of scans":
            return folder / f"out{rng.choice(list(kinds))}"
        written["Apply a table of scans"] = folder / f"scans{rng.choice(list(kinds))}"
        return written["Apply a table of scans"]

    def anywhere(widget):
        return rng.uniform(0.05, 0.95, 2) * widget.size().toTuple()

    def on_a_landmark():
        seen = list(user.overlay.visible_landmarks().values())
        return seen[rng.integers(len(seen))] if seen and rng.random() < 0.7 else anywhere(user.overlay)

    def in_the_scans_dialog():
        window.commands["grouping"].trigger()
        dialog = next((one for one in window.findChildren(ScansDialog) if one.isVisible()), None)
        if dialog is None:  # Everyone has been removed.
            return
        page = dialog.sequences
        user.qtbot.waitUntil(lambda: bool(page.model.columns), timeout=60_000)
        page.table.clearSelection()
        for row in rng.permutation(len(page.model.rows))[: rng.integers(1, 3)].tolist():
            page.table.selectionModel().select(page.model.index(row, 0), Flag.Select | Flag.Rows)
        page.column.setCurrentIndex(rng.integers(page.column.count()))
        page.value.setText(rng.choice(TYPED))
        page.fps.setText(rng.choice(TYPED))
        dialog.pattern.pattern.setText(rng.choice(PATTERNS))
        if rng.random() < 0.15:
            user.qtbot.waitUntil(lambda: not dialog.pattern.worker.busy, timeout=60_000)
            dialog.pattern.apply.click()
        else:
            buttons = [*page.buttons.values(), dialog.export, dialog.apply]
            buttons[rng.integers(len(buttons))].click()
        if rng.random() < 0.3:
            dialog.reject()

    def step():
        chance = rng.random()
        if chance < 0.1:
            in_the_scans_dialog()
        elif chance < 0.62:
            window.commands[ids[rng.choice(len(ids), p=chances / chances.sum())]].trigger()
        elif chance < 0.72:
            user.mouse("click", on_a_landmark())
        elif chance < 0.84:
            start = on_a_landmark()
            for action, shift in (("press", 0), ("move", 9), ("move", 20), ("release", 20)):
                user.mouse(action, start + shift * rng.normal(size=2))
        elif chance < 0.88:
            user.mouse("click", anywhere(window.timeline.track), window.timeline.track)
        elif chance < 0.91:
            user.mouse("click", anywhere(window.tree.viewport()) * [1, 0.5], window.tree.viewport())
        elif chance < 0.97:
            bars = [bar for bar in window.docks.findChildren(QTabBar) if bar.isVisible() and bar.count()]
            tabs = bars[rng.integers(len(bars))] if bars else window.match_controller
            tabs.setCurrentIndex(rng.integers(tabs.count()))
        elif buttons := [one for one in window.docks.findChildren(QPushButton) if one.isVisible()]:
            buttons[rng.integers(len(buttons))].click()

    with ExitStack() as stack:
        stack.enter_context(patch.object(FileCommands, "ask_to_save", name_a_file))
        stack.enter_context(patch.object(FileCommands, "ask_to_open", lambda _, title, kinds: written.get(title)))
        stack.enter_context(patch.object(FileCommands, "ask_for_folder", lambda *_: None))
        stack.enter_context(patch("sys.excepthook", lambda _, error, __: window.report(explained(error))))
        answering = QTimer(interval=15)
        answering.timeout.connect(answer)
        answering.start()
        for taken in range(4 * steps):  # It goes on a while if chance has left too few edits to undo.
            if taken >= steps and len(user.session.project.history.done) >= MIN_EDITS:
                break
            step()
            QApplication.processEvents()
            if rng.random() < 0.25:
                user.qtbot.waitUntil(
                    lambda: not user.session.display.loader.busy or user.session.playback.playing, timeout=60_000
                )
            if rng.random() < 0.03:
                user.session.playback.playing = False
                user.wait()
        user.session.playback.playing = False
        user.wait()
        window.match_controller.failure_case.close()
        while user.session.project.history.done:
            user.session.document.undo()
        user.wait()
        answer()
        answering.stop()
    return said
