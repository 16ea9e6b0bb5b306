"""Learning from the checked scans shows its gain first, and can be undone."""

from shapes import apart

from facegcn_gui import api
from facegcn_gui.core.landmarks.schemes import built_in_scheme
from facegcn_gui.core.project import edits
from facegcn_gui.ui.commands.learning_commands import LessonsDialog

BROW = 19


def test_three_corrected_scans_move_the_point_on_the_sequence_on_view(user, qtbot):
    session = user.session
    for subject in ("Demo01", "Demo02", "Demo03"):
        [frame] = session.project.catalogue.frames(session.project.catalogue.sequence(f"{subject}/Neutral"))
        place = api.landmarks(session.project, f"{subject}/Neutral")[0].points[BROW] + [0, 5, 0]
        session.document.apply(edits.move_point(frame, built_in_scheme("ibug68").points[BROW], place, "rater"))
    user.wait()
    before = session.display.scene.core[BROW]
    user.press("Ctrl+Shift+L")
    dialog = user.window.findChild(LessonsDialog)
    assert [dialog.table.item(0, column).text() for column in (1, 2)] == ["3", "5.0 mm"]
    assert session.display.scene.landmarks.states[BROW] == "detected"
    dialog.place.click()
    user.wait()
    assert session.display.scene.landmarks.states[BROW] == "learnt"
    assert 4 < apart(session.display.scene.core[BROW], before) < 6
    with qtbot.waitActive(user.window):
        user.window.activateWindow()
    user.press("Ctrl+Z")
    assert session.display.scene.landmarks.states[BROW] == "detected"
