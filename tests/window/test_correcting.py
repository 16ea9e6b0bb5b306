import numpy as np
from planted import plant_failure
from shapes import apart

from facegcn_gui import api
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.ui.stage.markers import SKY, VERMILION, YELLOW


def edits_made(user):
    return len(user.session.project.history.done)


def test_click_to_select_then_click_to_place_then_undo_and_redo(user):
    start = user.pixel_of(30)
    target = np.rint(start + np.array([14, -12]))
    user.click(start + 2)
    assert "nose tip" in user.window.status.hint.text()
    user.mouse("press", target)
    user.mouse("move", target + 2)
    user.mouse("release", target + 2)
    user.wait()
    assert apart(user.pixel_of(30), target) < 0.01
    assert user.sees(YELLOW, target)
    place = user.session.display.scene.places[30:31]
    assert apart(user.session.display.scene.surface.closest(place)[0], place) < 1e-3
    np.testing.assert_array_equal(api.landmarks(user.session.project.path, "Demo01/Happy")[0].points[30], place[0])
    user.press("Right", "Ctrl+Z")
    assert user.session.playback.position == 0
    assert user.sees(SKY, start)
    user.press("Ctrl+Shift+Z")
    assert user.sees(YELLOW, target)
    user.press("R")
    assert user.sees(SKY, start)


def test_dependents_follow_a_drag_before_it_is_dropped(user):
    user.press("7", "8")
    before, start = user.session.display.scene, user.pixel_of(48)
    user.drag(start, start - 20, release=False)
    held = user.session.display.scene
    assert edits_made(user) == 0
    moved = apart(held.landmarks.points[68:], before.landmarks.points[68:]) > 0
    assert {held.landmarks.names[68 + index] for index in np.flatnonzero(moved)} == {
        f"right_{name}" for name in ("mid_cheek", "lower_outer_cheek", "jowl", "upper_lip_skin")
    }
    assert held.contours[-1].value_mm > before.contours[-1].value_mm + 5
    assert apart(held.patches[48][0], before.patches[48][0]) > 5
    user.mouse("release", start - 20)
    user.wait()
    assert edits_made(user) == 1
    assert apart(user.pixel_of(48), start - 20) < 1


def test_escape_cancels_a_drag(user):
    start = user.pixel_of(48)
    user.drag(start, start - 20, release=False)
    user.press("Esc")
    user.mouse("release", start - 20)
    user.wait()
    assert edits_made(user) == 0
    assert user.sees(SKY, start)


def test_dragging_elsewhere_orbits_and_hidden_points_cannot_be_picked(user):
    user.click(user.pixel_of(30))
    forehead = user.pixel_of(27) - np.array([0, 90])
    user.drag(forehead, forehead + np.array([340, 0]))
    user.press("Esc")
    assert {36, 45} & user.overlay.visible_landmarks().keys() == {36}
    user.click(user.pixel_of(45))
    assert user.session.selection.index != 45
    assert edits_made(user) == 0


def test_a_point_marked_missing_is_shown_where_it_belongs(user):
    start = user.pixel_of(30)
    user.click(start)
    user.press("Del")
    assert np.isnan(user.session.display.scene.landmarks.points[30]).all()
    assert apart(user.pixel_of(30), start) < 10
    assert user.sees(VERMILION, user.pixel_of(30))


def test_three_clicks_rescue_a_frame_where_no_face_was_found(user):
    session, truth = user.session, user.session.display.scene.core
    clicks = [np.mean([user.pixel_of(index) for index in group], 0) for group in (ibug.LEFT_EYE, ibug.RIGHT_EYE, [30])]
    plant_failure(session.project, session.playback.frame.frame)
    session.document.reload()
    user.wait()
    assert "three clicks" in user.window.landmark_panel.notice.text()
    user.window.commands["three_clicks"].trigger()
    for pixel in clicks:
        user.click(pixel)
    assert apart(session.display.scene.core, truth).mean() < 0.5
    user.press("Ctrl+Z")
    assert np.isnan(session.display.scene.core).all()


def test_james_is_landmarked_corrected_closed_and_reopened(new_user, real_scans):
    user = new_user()
    user.open(real_scans / "james")
    start = user.pixel_of(54)
    user.drag(start, start + 15)
    corrected = user.session.display.scene.core[54]
    user.window.close()
    user = new_user()
    user.open(real_scans / "james/james.obj")
    np.testing.assert_array_equal(user.session.display.scene.core[54], corrected)
    assert user.sees(YELLOW, user.pixel_of(54))
