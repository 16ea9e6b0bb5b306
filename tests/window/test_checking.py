import numpy as np
from planted import plant_failure
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from shapes import apart

from facegcn_gui import api
from facegcn_gui.core.project import edits
from facegcn_gui.core.workflows.contact_sheet import TILE_PIXELS
from facegcn_gui.ui.commands.sheet_dialog import SheetDialog
from facegcn_gui.ui.commands.tile_grid import MARGIN
from facegcn_gui.ui.panels.landmark_table import Column

STILL = "Demo02/Neutral"


def click_cell(user, table, row, column):
    table.scrollTo(index := table.model().index(row, column))
    user.click(table.visualRect(index).center().toTuple(), table.viewport())


def test_the_table_finds_selects_hides_and_locks_landmarks(user):
    panel, table = user.window.landmark_panel, user.window.landmark_panel.points
    user.click_on(panel.search)
    QTest.keyClicks(panel.search, "tip nose\r")
    user.wait()
    assert user.session.selection.index == 30
    assert table.isRowHidden(8)
    assert float(table.model().index(30, Column.Z).data()) == round(user.session.display.scene.core[30, 2], 1)
    click_cell(user, table, 30, Column.LOCKED)
    assert user.window.stage.editor.correction.locked
    assert table.model().index(30, Column.STATE).data() == "corrected"
    click_cell(user, table, 30, Column.VISIBLE)
    assert user.session.selection.hidden == {30}


def test_the_tree_follows_people_and_shows_failures_and_progress(user, qtbot):
    tree, project = user.window.tree, user.session.project
    person = tree.topLevelItem(1)
    plant_failure(project, project.catalogue.frames(project.catalogue.sequence(STILL))[0])
    user.session.document.edited(None)
    person.setExpanded(False)
    qtbot.waitUntil(lambda: person.text(1) == "1 failed")
    user.click(tree.visualItemRect(person).center().toTuple(), tree.viewport())
    assert user.session.playback.sequence.label == "Demo02/Happy"
    user.press("Ctrl+Return")
    assert user.session.playback.sequence.label == STILL
    qtbot.waitUntil(lambda: (person.child(0).text(1), tree.headerItem().text(0)) == ("checked", "1 of 9 checked"))
    user.press("PgUp", "PgUp", "Shift+PgDown")
    assert user.session.playback.sequence.label == STILL


def test_the_oddest_close_up_comes_first_and_a_click_corrects_it(user, qtbot):
    project, point = user.session.project, user.session.document.scheme.points[54]
    [frame], truth = (
        project.catalogue.frames(project.catalogue.sequence(STILL)),
        api.landmarks(project, STILL)[0].points,
    )
    user.session.document.apply(edits.move_point(frame, point, truth[54] + np.array([4, 11, 0]), "rater"))
    user.click(user.pixel_of(54))
    user.press("Ctrl+Shift+B")
    dialog = user.window.findChild(SheetDialog)
    grid = dialog.grid
    qtbot.waitUntil(lambda: len(grid.seen) == 9)
    assert grid.sheet.tiles[0].caption == STILL
    view = grid.drawn[0].view
    pixel = np.rint(view.rendering.camera.to_pixels(view.pose(truth[54]))).astype(int) + MARGIN
    assert apart(pixel, np.full(2, TILE_PIXELS / 2)) > 30
    where = grid.visualRect(grid.model().index(0)).topLeft() + QPoint(*pixel.tolist())
    QTest.mouseClick(dialog.windowHandle(), Qt.MouseButton.LeftButton, pos=grid.viewport().mapTo(dialog, where))
    user.wait()
    assert apart(api.landmarks(project, STILL)[0].points[54], truth[54]) < 0.6
    QTest.keySequence(dialog.windowHandle(), QKeySequence("A"))
    user.wait()
    assert grid.sheet.index == 55
    assert sum(map(len, map(project.sets.accepted, project.catalogue.sequences()))) == 9
