"""Opening a study, seeing how it was understood, and changing that."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QLabel, QLineEdit, QMessageBox
from wandering import contents

from facegcn_gui.core.landmarks.review import Reason
from facegcn_gui.core.workflows.layers import Layer
from facegcn_gui.core.workflows.opening import projects_folder
from facegcn_gui.ui.commands.file_commands import FileCommands
from facegcn_gui.ui.commands.project_chooser import ProjectChooser
from facegcn_gui.ui.scans.dialog import ScansDialog
from facegcn_gui.ui.stage import captions

CONTROL = Qt.KeyboardModifier.ControlModifier


def copied(study, folder, **sources):
    """A folder of the study's scans under new names. They share the first one's texture."""
    folder.mkdir(parents=True)
    for name, source in reversed(sources.items()):
        shutil.copy(study / "scans" / source, folder / f"{name.lstrip('_')}.ply")
        shutil.copy((study / "scans" / source).with_name("skin.jpg"), folder)
    return folder


def rewrite_vertices(path, change):
    """In one of the demo's PLY files, whose vertices are rows of x, y, z, s and t."""
    header, end, body = path.read_bytes().partition(b"end_header\n")
    count = int(header.split(b"element vertex ")[1].split()[0])
    vertices = np.frombuffer(body, "<f4", count * 5).reshape(-1, 5).copy()
    vertices[:, :3] = change(vertices[:, :3])
    path.write_bytes(header + end + vertices.tobytes() + body[vertices.nbytes :])


def labels(user):
    return [one.label for one in user.session.project.catalogue.sequences()]


def scans_dialog(user):
    user.press("Ctrl+G")
    [dialog] = user.window.findChildren(ScansDialog)
    user.qtbot.waitUntil(dialog.isActiveWindow)
    return dialog


def click(user, button):
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)
    user.wait()


def select(dialog, *rows):
    table = dialog.sequences.table
    table.clearSelection()
    for row in rows:
        place = table.visualRect(table.model().index(row, 0)).center()
        QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, CONTROL, place)


def column(dialog, name):
    model = dialog.sequences.model
    return [model.index(row, model.columns.index(name)).data() for row in range(model.rowCount())]


def set_selected(user, dialog, name, text):
    page = dialog.sequences
    page.column.setCurrentIndex(page.column.findData(name))
    page.value.setText(text)
    click(user, page.buttons["set"])


def undo_in(user, dialog):
    dialog.sequences.table.setFocus()
    QTest.keyClick(dialog.windowHandle(), Qt.Key.Key_Z, CONTROL)
    user.wait()


def test_numbered_patients_are_kept_apart_and_the_window_follows_and_says_so(new_user, study, tmp_path):
    folder = copied(study, tmp_path / "clinic", **{f"_00{n}": f"Demo0{n}/Neutral/000.ply" for n in (1, 2, 3)})
    (folder / "004.fbx").write_text("x")
    user = new_user()
    user.session.opener.open(folder)
    user.qtbot.waitUntil(lambda: user.session.playback.frame is not None, timeout=60_000)
    user.session.playback.seek(2)
    user.wait()
    strip, playback = user.window.overview, user.session.playback
    assert (strip.isVisible(), strip.headline.text()) == (True, "3 people, 3 sessions, 3 sequences, 3 frames")
    text = strip.details.toPlainText()
    assert (text.count("so they are kept apart"), "clinic/004.fbx" in text, user.messages()) == (1, True, [])
    assert (playback.frame.frame.path.name, len(playback.frames)) == ("003.ply", 1)
    assert QApplication.focusWidget() is user.overlay
    ids = {one.id for one in user.session.project.catalogue.sequences()}
    user.qtbot.waitUntil(lambda: user.window.tree.items.keys() == ids)
    assert user.window.queue.by_sequence.keys() == ids
    assert all(entry.frames == (entry.frame,) for entry in user.window.queue.entries)
    user.click_on(strip.dismiss)
    user.open(folder)
    assert not strip.isVisible()


def test_a_removed_person_is_offered_back_and_undo_takes_them_out_again(new_user, study, tmp_path):
    user = new_user()
    user.open(folder := copied(study, tmp_path / "clinic", ann="Demo01/Neutral/000.ply"))
    user.window.commands["remove_subject"].trigger()
    user.open(folder)
    strip = user.window.overview
    assert (labels(user), "ann.ply: its person was removed from the project" in strip.details.toPlainText()) == (
        [],
        True,
    )
    assert "--readmit" not in strip.details.toPlainText()
    user.click_on(strip.take_back)
    assert (labels(user), strip.take_back.isVisible()) == (["ann/ann"], False)
    assert user.session.playback.frame.stored
    user.press("Ctrl+Z")
    user.open(folder)
    assert (labels(user), user.messages()) == ([], [])


def test_save_as_moves_the_project_and_then_the_user_chooses_between_copies(new_user, study, tmp_path, monkeypatch):
    user = new_user()
    user.open(folder := copied(study, tmp_path / "clinic", ann="Demo01/Neutral/000.ply"))
    user.drag(user.pixel_of(30), user.pixel_of(30) + 15)
    for name in ("first", "second"):
        monkeypatch.setattr(FileCommands, "ask_to_save", lambda *_, name=name: tmp_path / f"{name}.facegcn")
        user.press("Ctrl+Shift+S")
        assert user.window.status.location.text() == f"Project: {name}"
    assert (list(projects_folder().iterdir()), user.session.playback.frame.is_keyframe) == ([], True)
    user.open(folder)
    chooser = user.window.findChild(ProjectChooser)
    rows = [chooser.projects.topLevelItem(row) for row in range(2)]
    assert [(Path(row.text(0)).stem, row.text(2), row.text(3)) for row in rows] == [
        ("second", "1", "1 of 1"),
        ("first", "1", "1 of 1"),
    ]
    QTest.keyClick(chooser.projects, Qt.Key.Key_Down)
    QTest.keyClick(chooser.projects, Qt.Key.Key_Return)
    user.wait()
    assert user.session.project.path.name == "first.facegcn"
    user.open(folder)
    click(user, next(one for one in user.window.findChildren(ProjectChooser) if one.isVisible()).new_button)
    assert (user.session.project.path.parent, user.session.playback.frame.is_keyframe) == (projects_folder(), False)


def test_saving_over_another_project_needs_a_yes(user, tmp_path):
    (other := tmp_path / "other.facegcn").write_text("someone's work")
    asked, answers = [], [QMessageBox.StandardButton.No, QMessageBox.StandardButton.Yes]

    def answer():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QFileDialog):
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(other.with_suffix("")))
            dialog.accept()
        elif isinstance(dialog, QMessageBox):
            asked.append(other.read_text())
            dialog.button(answers.pop(0)).click()

    answering = QTimer(interval=20)
    answering.timeout.connect(answer)
    answering.start()
    for _ in range(2):
        user.window.commands["save_as"].trigger()
        user.wait()
    answering.stop()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert (asked, user.session.project.path) == (["someone's work"] * 2, other)


def test_many_rows_are_edited_at_once_and_each_change_is_one_undo(user, monkeypatch):
    before, dialog = contents(user.session.project), scans_dialog(user)
    page = dialog.sequences
    select(dialog, 0, 1, 2)
    set_selected(user, dialog, "subject", "<b>P7")
    set_selected(user, dialog, "sequence", "same")
    assert dialog.problem.text() == "there is already a sequence <b>P7/same"
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("side", True))
    click(user, page.buttons["column"])
    set_selected(user, dialog, "side", "left")
    assert (column(dialog, "subject")[:4], column(dialog, "side")[:4]) == (
        ["<b>P7"] * 3 + ["Demo02"],
        ["left"] * 3 + [""],
    )
    page.table.edit(page.model.index(0, page.model.columns.index("neutral frame")))
    QTest.keyClicks(QApplication.focusWidget(), "4")
    page.show_rows(page.model.rows)  # as when a frame is detected meanwhile
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    user.qtbot.waitUntil(lambda: user.session.playback.sequence.neutral_frame == 4)
    QTest.keyClicks(page.fps, "60")
    page.unit.setCurrentText("mm")
    click(user, page.buttons["set_all"])
    assert (set(column(dialog, "fps")), user.window.status.facts.text()) == ({"60"}, "Unit: mm, 60 fps")
    for _ in range(4):
        undo_in(user, dialog)
    assert (contents(user.session.project), column(dialog, "fps")[0]) == (before, "25, assumed")


def test_splitting_and_merging_keep_the_frame_on_screen_and_its_correction(user):
    playback = user.session.playback
    playback.seek(7)
    user.wait()
    user.drag(user.pixel_of(30), user.pixel_of(30) + 15)
    before = contents(user.session.project)
    playback.seek(5)
    user.wait()
    user.window.commands["split"].trigger()
    user.wait()
    assert (playback.sequence.name, playback.frame.frame.number, playback.frames[2].is_keyframe) == (
        "Happy (2)",
        5,
        True,
    )
    dialog = scans_dialog(user)
    assert column(dialog, "frame")[:2] == ["5 (0 to 4)", "7 (5 to 11)"]
    stale = dialog.sequences.model.rows[:1]
    select(dialog, 0, 1)
    click(user, dialog.sequences.buttons["merge"])
    assert (playback.sequence.name, playback.position, contents(user.session.project)) == ("Happy", 5, before)
    dialog.sequences.model.typed.emit(stale[0], "subject", "Ann")
    assert dialog.problem.text() == "Demo01/Happy has just been regrouped, so nothing was changed"
    click(user, dialog.sequences.buttons["separate"])
    assert (len(labels(user)), len(playback.frames), playback.frame.frame.path.name) == (20, 1, "005.ply")
    undo_in(user, dialog)
    assert (contents(user.session.project), playback.position) == (before, 5)


def test_a_pattern_is_previewed_and_applied_with_the_files_that_it_adds(new_user, study, tmp_path):
    folder = copied(study, tmp_path / "clinic", a_left_1="Demo01/Neutral/000.ply")
    user = new_user()
    user.open(folder)
    shutil.copy(study / "scans/Demo02/Neutral/000.ply", folder / "b_right_1.ply")
    before, dialog = contents(user.session.project), scans_dialog(user)
    dialog.tabs.setCurrentWidget(page := dialog.pattern)
    QTest.keyClicks(page.pattern, "{subject}_{side")
    user.wait()
    assert ("has a brace without its partner" in page.summary.text(), page.apply.isEnabled()) == (True, False)
    QTest.keyClicks(page.pattern, "}_{sequence}")
    user.wait()
    assert (page.summary.text(), contents(user.session.project)) == ("2 people, 2 sequences, 2 frames.", before)
    click(user, page.apply)
    assert (labels(user), column(dialog, "side")) == (["a/1", "b/1"], ["left", "right"])
    undo_in(user, dialog)
    assert (contents(user.session.project), user.session.project.history.done) == (before, [])
    user.window.commands["redo"].trigger()
    assert labels(user) == ["a/1", "b/1"]


def test_an_exported_table_is_edited_and_applied(user, tmp_path, monkeypatch):
    for name in ("ask_to_save", "ask_to_open"):
        monkeypatch.setattr(FileCommands, name, lambda *_: tmp_path / "scans.csv")
    dialog, table = scans_dialog(user), tmp_path / "scans.csv"
    click(user, dialog.export)
    table.write_bytes(table.read_bytes().replace(b",Demo03,", b",Zoe,"))
    click(user, dialog.apply)
    assert column(dialog, "subject")[-4:] == ["Demo02", "Zoe", "Zoe", "Zoe"]


def test_work_follows_a_scan_that_moves_and_is_restored_after_being_set_aside(new_user, study, tmp_path):
    user = new_user()
    user.open(folder := copied(study, tmp_path / "clinic", ann="Demo01/Neutral/000.ply"))
    session, panel = user.session, user.window.landmark_panel
    user.drag(user.pixel_of(30), user.pixel_of(30) + 15)
    nose = session.display.scene.places[30]
    assert (panel.origin.text(), panel.restore.isVisible()) == ("These points were detected on the scan.", False)
    rewrite_vertices(folder / "ann.ply", lambda vertices: vertices + np.array([15, 0, 0]))
    session.document.reload()
    user.wait()
    np.testing.assert_allclose(session.display.scene.places[30], nose + np.array([15, 0, 0]), atol=0.05)
    assert "its landmarks have followed it" in user.window.overview.details.toPlainText()

    shutil.copy(study / "scans/Demo02/Neutral/000.ply", folder / "ann.ply")
    session.document.reload()
    user.wait()
    assert ("set aside" in panel.notice.text(), session.playback.frame.is_keyframe) == (True, False)
    user.click_on(panel.restore)
    assert (panel.restore.isVisible(), session.playback.frame.is_keyframe) == (False, True)
    user.press("Ctrl+Z", "N")
    assert user.window.queue.current.code == Reason.SET_ASIDE
    user.press("A")
    assert Reason.SET_ASIDE not in {entry.code for entry in user.window.queue.entries}
    assert user.messages() == []


def test_a_scan_of_unknown_unit_is_never_given_millimetres(new_user, study, tmp_path, monkeypatch):
    folder = copied(study, tmp_path / "small", ann="Demo01/Neutral/000.ply")
    rewrite_vertices(folder / "ann.ply", lambda vertices: vertices / 4)
    user, drawn, draw = new_user(), [], captions.draw_label
    user.open(folder)
    user.session.options.layers |= {Layer.RINGS, Layer.DEFORMATION, Layer.DISTANCES}
    user.session.selection.select(30)
    user.wait()
    monkeypatch.setattr(captions, "draw_label", lambda *given: drawn.append(given[1]) or draw(*given))
    user.overlay.grab()
    window = user.window
    texts = [label.text() for label in window.findChildren(QLabel)] + drawn
    texts += [text for action in window.commands.values() for text in (action.text(), action.toolTip())]
    texts += [window.review_panel.entries.item(row).text() for row in range(window.review_panel.entries.count())]
    assert [text for text in texts if re.search(r"\bmm\b", text)] == []
    assert window.status.facts.text() == "Unit unknown: lengths are in the file's own"
    [rings] = [float(text.split()[2]) for text in drawn if text.startswith("Rings every")]
    assert rings == pytest.approx(2.5, rel=0.15)


def test_a_project_from_an_earlier_detector_says_that_there_is_a_better_one(new_user, study, tmp_path):
    fixture = Path(__file__).parent.parent / "fixtures/format-2.facegcn"
    user = new_user()
    user.open(shutil.copy(fixture, study / f"{tmp_path.name}.facegcn"))
    assert user.window.overview.isVisible()
    assert any("better detector" in note and "27 frames" in note for note in user.session.report.notes)
