import numpy as np
import pytest
from invented import FRAMES, Invented
from shapes import apart

from facegcn_gui import api
from facegcn_gui.core.errors import ProjectError
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.project import edits

LOWER_LIP = 57


def test_one_click_mends_a_lasting_error_both_ways_and_one_undo_takes_it_back(invented):
    invented.detected[:, LOWER_LIP] += (4, 0, 0)
    invented.store()
    invented.correct(20, LOWER_LIP)
    assert invented.errors(LOWER_LIP).max() < 1
    assert invented.states(LOWER_LIP) == ["propagated"] * 20 + ["corrected"] + ["propagated"] * 39
    assert set(invented.states(56)) == {"detected"}
    invented.project.history.undo()
    np.testing.assert_array_equal(invented.annotated().whole_faces_mm, invented.detected)


@pytest.mark.parametrize("frames", [slice(25, 26), slice(22, 32)])
def test_mending_a_glitch_leaves_the_sound_frames_alone(invented, frames):
    invented.detected[frames, 54] += (5, 6, 0)
    invented.store()
    invented.correct(25, 54)
    assert invented.errors(54).max() < 1.2


def test_keyframes_blend_and_never_move_each_other(invented):
    invented.store()
    invented.correct(5, 30, (2, 0, 0))
    invented.correct(55, 30, (-2, 0, 0))
    sideways = (invented.annotated().whole_faces_mm - invented.truth)[:, 30, 0]
    assert sideways[[5, 55]].tolist() == pytest.approx([2, -2])
    assert sideways[8] > 1 > sideways[30] > -1 > sideways[52]
    assert abs(np.diff(sideways)).max() < 0.9


def test_a_correction_stays_within_its_reach(invented):
    invented.store()
    invented.correct(10, 30, 3.0, reach=(8, 12))
    invented.correct(40, 30, 3.0, reach=(40, 40))
    assert np.flatnonzero(invented.errors(30) > 2).tolist() == [8, 9, 10, 11, 12, 40]


def test_a_blink_survives_smoothing(invented):
    invented.store()
    invented.correct(0, 37)
    closing = apart(invented.truth[:, 37], invented.truth[:, 41])
    kept = apart(invented.annotated().whole_faces_mm[:, 37], invented.truth[:, 41])
    assert np.ptp(closing) > 4
    assert kept[0] - kept[closing.argmin()] > 0.9 * (closing[0] - closing.min())


def test_a_locked_or_reset_frame_is_not_moved_by_propagation(invented):
    invented.store()
    point, history = invented.points[30], invented.project.history
    history.apply(edits.toggle_lock(invented.frames[3], point, invented.annotated().frames[3].core().entry(30), ""))
    history.apply(edits.exempt_point(invented.frames[4], point, ""))
    invented.correct(0, 30, 3.0)
    np.testing.assert_array_equal(invented.annotated().whole_faces_mm[3:5, 30], invented.detected[3:5, 30])
    assert invented.states(30)[2:6] == ["propagated", "corrected", "detected", "propagated"]


def test_propagated_points_are_exported_on_the_surface(project):
    sequence = project.catalogue.sequence("Demo01/Happy")
    frames, before = project.catalogue.frames(sequence), api.landmarks(project, sequence.label, scheme="farkas")
    surface = Surface(read_scan(frames[0].path))
    for index in (0, 2):  # one between the 68 and one of them
        [place], _ = surface.closest(before[0].points[[index]] + (3, 0, 0))
        project.history.apply(edits.move_point(frames[0], project.settings.scheme("farkas").points[index], place, ""))
    after = api.landmarks(project, sequence.label, scheme="farkas")[6]
    places = after.points[[0, 2]]
    assert (after.states[0], after.states[2]) == ("propagated", "propagated")
    assert apart(Surface(read_scan(frames[6].path)).closest(places)[0], places).max() < 1e-3
    np.testing.assert_allclose((places - before[6].points[[0, 2]])[:, 0], 3, atol=1)


def test_neutral_and_apex_are_found_when_a_sequence_starts_mid_expression_and_can_be_chosen(tmp_path):
    invented = Invented(tmp_path, roll=25)
    with invented.project:
        invented.store()
        motion = invented.annotated().motion
        assert abs(motion.neutral - 25) <= 8
        assert abs(motion.apex - 55) <= 3
        invented.project.history.apply(edits.set_moment(invented.frames[50], "neutral", chosen=True))
        assert invented.annotated().motion.intensity_mm[50] == pytest.approx(0, abs=1e-9)


def test_a_still_head_export_holds_the_rigid_landmarks(invented):
    invented.store()

    def wander(index, **options):
        points = np.array([one.points[index] for one in api.landmarks(invented.project, "A/take", **options).values()])
        assert len(points) == FRAMES
        return apart(points, points.mean(0)).max()

    assert wander(29, still_head=True) < min(1, wander(29) / 2)
    assert wander(8, still_head=True) > 5
    invented.project.history.apply(edits.set_rigid_points([invented.points[index] for index in (5, 8, 11)]))
    assert wander(8, still_head=True) < 2
    with pytest.raises(ProjectError, match="not in a line"):
        edits.set_rigid_points(invented.points[27:31])
