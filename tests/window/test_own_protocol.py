"""A morphometrician's whole job, as docs/own-landmarks.md tells it."""

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from shapes import apart
from stills import keep_only_stills

from facegcn_gui import api
from facegcn_gui.ui.commands.agreement_dialog import AgreementDialog


@pytest.fixture
def project_path(project_path):
    return keep_only_stills(project_path)


def answer(user, *replies):
    """Types each reply into the next modal dialog and presses Enter. Xvfb has no manager to hand the focus back."""

    def reply():
        if (dialog := QApplication.activeModalWidget()) is None or not dialog.isActiveWindow():
            (dialog or user.window).activateWindow()
            QTimer.singleShot(20, reply)
            return
        if replies[1:]:
            answer(user, *replies[1:])
        QTest.keyClicks(dialog.focusWidget(), replies[0])
        QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
        user.window.activateWindow()

    QTimer.singleShot(20, reply)


def type_name(user, name):
    QTest.keyClicks(field := user.window.focusWidget(), name)
    QTest.keyClick(field, Qt.Key.Key_Return)
    user.qtbot.waitUntil(lambda: any(one.startswith(name) for one in user.session.document.scheme.names))
    user.wait()


def select_rows(user, *rows):
    table, keys = user.window.landmark_panel.scheme_editor.table, Qt.KeyboardModifier
    for row in rows:
        cell = table.visualItemRect(table.item(row, 1)).center().toTuple()
        user.mouse("click", cell, table.viewport(), keys.NoModifier if row == rows[0] else keys.ControlModifier)
    user.wait()


def test_a_protocol_is_defined_checked_compared_and_exported(user, tmp_path):
    session, commands = user.session, user.window.commands
    forehead, cheek = np.rint([user.pixel_of(27) - (0, 85), (user.pixel_of(46) + user.pixel_of(54)) / 2])
    answer(user, "ours")
    user.press("Ctrl+N")
    for name, pixel in (("cheek", cheek), ("forehead", forehead)):
        user.click(pixel)
        type_name(user, name)
    user.press("Esc")
    assert apart(user.pixel_of(1), forehead) < 0.1
    select_rows(user, 0)
    commands["mirror_points"].trigger()
    select_rows(user, 2)
    commands["point_up"].trigger()
    select_rows(user, 1, 0)
    answer(user, "2")
    commands["new_curve"].trigger()
    type_name(user, "arc")
    user.click_on(user.window.landmark_panel.edit_scheme)
    assert session.display.scene.landmarks.names == ("cheek_left", "forehead", "cheek_right", "arc_1", "arc_2")

    answer(user, "again", "1")
    commands["second_pass"].trigger()
    user.wait()
    assert not user.overlay.visible_landmarks()
    user.click(cheek + np.array([40, 0]))
    user.qtbot.waitUntil(user.window.isActiveWindow)
    user.press("Ctrl+Z")
    user.click(cheek + np.array([6, 0]))
    user.click(forehead + np.array([0, 6]))
    user.press("S")
    dialog = user.window.findChild(AgreementDialog)
    assert dialog.summary.text().startswith("The set 'detected' against 'again': 2 points")
    view = user.window.stage.viewport.view
    pixel_mm = apart(view.unproject(cheek), view.unproject(cheek + np.array([1, 0])))
    errors_mm = [row[3] for row in api.compare(session.project, other_set="again", scheme="ours").rows()]
    assert errors_mm == pytest.approx([6 * pixel_mm] * 2, rel=0.3)
    dialog.close()

    user.export("Landmarks", tmp_path / "ours.tps", format="TPS")
    assert (tmp_path / "ours.tps").read_text().count("LM3=5") == 3
    assert "nan" not in (tmp_path / "ours.tps").read_text().lower()
    user.open(session.project.path)
    assert session.document.scheme.name == "ours"
