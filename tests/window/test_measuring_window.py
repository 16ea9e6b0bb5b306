import numpy as np
import pytest
from planted import spoil
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from shapes import apart, read_rows

from facegcn_gui.ui.commands.file_commands import FileCommands
from facegcn_gui.ui.panels.study_table import StudyTable

CTRL = Qt.KeyboardModifier.ControlModifier


def select(user, first, *others):
    user.click(user.pixel_of(first))
    for index in others:
        user.mouse("click", user.pixel_of(index), held=CTRL)
    user.wait()


def run(user, id):
    user.window.commands[id].trigger()
    user.wait()


def listed(user):
    items = user.window.measure_panel.readings.findItems("", Qt.MatchFlag.MatchContains)
    return {item.text(0): item.text(1) for item in items}


def test_measurements_are_read_plotted_named_undone_and_kept(user, project_path):
    select(user, 36, 45)
    user.press("M", "Shift+M")
    select(user, 17, 19, 21)
    run(user, "angle")
    scene = user.session.display.scene
    straight, along, angle = (one.value for one in scene.readings)
    assert straight == pytest.approx(apart(scene.core[36], scene.core[45]))
    assert along > straight + 4
    assert list(listed(user).values()) == [f"{straight:.1f} mm", f"{along:.1f} mm", f"{angle:.1f} degrees"]

    plot, track = user.window.timeline.plot, user.window.timeline.track
    assert plot.x() + plot.x_of(8) == pytest.approx(track.x() + track.x_of(8))
    user.click((plot.x_of(8), 30), plot)
    assert user.session.playback.position == 8

    panel = user.window.measure_panel
    row = panel.readings.visualItemRect(panel.readings.topLevelItem(0))
    user.click((row.left() + 10, row.center().y()), panel.readings.viewport())
    user.wait()
    assert len(user.session.display.scene.readings) == 2
    user.click(row.center().toTuple(), panel.readings.viewport())
    user.click_on(panel.rename)
    QTest.keyClicks(QApplication.focusWidget(), "<b>Eyes")
    user.press("Return")
    user.qtbot.waitUntil(lambda: "<b>Eyes" in listed(user))
    user.press("Ctrl+Z", "Ctrl+Z")
    run(user, "close")
    assert listed(user) == {}
    user.open(project_path)
    assert [title.split(": ")[1] for title in listed(user)] == ["distance", "surface distance"]


def test_a_study_goes_from_one_click_to_a_table_and_a_plot_of_left_against_right(user, monkeypatch, tmp_path):
    monkeypatch.setattr(FileCommands, "ask_to_save", lambda _, title, kinds: tmp_path / f"out{next(iter(kinds))}")
    select(user, 48)
    run(user, "both_sides")
    user.press("Ctrl+T")
    table = user.window.findChild(StudyTable)
    user.qtbot.waitUntil(lambda: len(table.model.rows) == 27, timeout=400_000)
    user.click_on(table.filter)
    QTest.keyClicks(table.filter, "happy displacement")
    assert len(table.model.rows) == 6

    def click_row(row, held=Qt.KeyboardModifier.NoModifier):
        user.mouse(
            "click", table.view.visualRect(table.model.index(row, 2)).center().toTuple(), table.view.viewport(), held
        )
        user.wait()

    click_row(2)
    assert user.session.playback.sequence.label == "Demo02/Happy"
    click_row(0)
    click_row(1, CTRL)
    assert (user.session.playback.sequence.label, user.session.playback.position) == ("Demo01/Happy", 6)
    assert len(table.canvas.figure.axes[0].lines) == 2

    spoil(user, 9, 54)
    user.qtbot.waitUntil(lambda: table.model.rows[0].flagged.any(), timeout=400_000)
    assert [np.flatnonzero(one.flagged).tolist() for one in table.selected] == [[9], []]
    run(user, "save_plot")
    for text in ("Left mouth corner", "Right mouth corner", "Flagged for review"):
        assert text in (tmp_path / "out.svg").read_text()
    run(user, "export_table")
    rows = read_rows(tmp_path / "out.csv")
    assert (len(rows), rows[0]["flagged"]) == (27, "true")
    assert float(rows[0]["peak"]) == pytest.approx(table.model.rows[0].summary.peak)
    user.press("Ctrl+Shift+D")
    assert not table.isVisible()
    user.window.match_controller.setCurrentIndex(0)
    assert table.isVisible()
