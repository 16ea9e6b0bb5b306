"""Smoothing, review and propagation go by time, and not by a frame's position in the list."""

import numpy as np
import pytest
import scipy

from facegcn_gui import api
from facegcn_gui.core.landmarks.evidence import Sign, signs_in_time, signs_on_scans
from facegcn_gui.core.landmarks.face_model import face_model
from facegcn_gui.core.landmarks.propagation import Keyframes, propagate
from facegcn_gui.core.landmarks.review import Reason, Review
from facegcn_gui.core.landmarks.schemes import built_in_scheme
from facegcn_gui.core.landmarks.time_windows import windows
from facegcn_gui.core.landmarks.track import fit_track
from facegcn_gui.core.project import edits

CORNER = 48


def moving_face(times_s):
    """An expression that grows steadily, moving its fastest point at 40 mm a second."""
    mode = face_model().expression_modes[:, 0].reshape(-1, 3)
    return face_model().template + 40 * times_s.clip(1, 1.6)[:, None, None] * mode / np.linalg.norm(mode, axis=1).max()


def still_face(times_s):
    return np.tile(face_model().template, (len(times_s), 1, 1))


def tracked(points, times_s):
    return fit_track(points, np.full(points.shape[:2], 0.8), times_s)


def evidence(points, times_s):
    nothing = np.zeros(points.shape[:2])
    return signs_on_scans(points, nothing + 0.8, nothing) | signs_in_time(tracked(points, times_s))


def doubts(points, times_s):
    none = np.zeros(points.shape[:2], bool)
    found = Review(evidence(points, times_s), times_s, none, {}).doubts(none, none[:, 0])
    return [doubt for doubt in found if doubt.index == CORNER]


def test_an_unbroken_take_at_25_gets_the_usual_filters():
    values, times_s = np.random.default_rng(0).normal(size=40), np.arange(1001, 1041) / 25
    smoothed = scipy.signal.savgol_filter(values, 7, 2, mode="nearest")
    assert windows(times_s, 0.28, "nearest").parabola(values) == pytest.approx(smoothed)
    assert windows(times_s, 0.2, "mirror").median(values) == pytest.approx(
        scipy.ndimage.median_filter(values, 5, mode="mirror")
    )


@pytest.mark.parametrize("fps", [25, 60, 120])
@pytest.mark.parametrize("missing_s", [0.04, 0.08, 0.28])
def test_a_gap_in_a_movement_is_not_smoothed_across_or_called_a_jump(fps, missing_s):
    times_s = np.arange(3 * fps) / fps
    times_s = times_s[(times_s < 1.16) | (times_s >= 1.16 + missing_s)]
    assert evidence(moving_face(times_s), times_s)[Sign.JUMP].max() < 0.01
    inner = (times_s > 0.2) & (times_s < 2.8)
    assert windows(times_s, 0.28, "nearest").parabola(times_s**2)[inner] == pytest.approx(times_s[inner] ** 2)


def test_a_short_stretch_between_gaps_is_left_as_it_is():
    numbers = np.r_[0:20, 32, 33, 60:80]
    points = moving_face(np.where(abs(numbers - 32) < 2, 1.2, 1))
    assert evidence(points, numbers / 25)[Sign.JUMP].max() < 0.01
    steady = tracked(points, numbers / 25).steady
    assert steady[19] == pytest.approx(steady[0]) and steady[22] == pytest.approx(steady[0])


@pytest.mark.parametrize("fps", [10, 25, 60, 120, 1000])
def test_a_brief_glitch_is_one_jump_at_any_rate(fps):
    times_s = np.arange(fps) / fps
    points, wrong = still_face(times_s), np.flatnonzero((times_s >= 0.4) & (times_s < 0.47))
    points[wrong, CORNER] += (6, 0, 0)
    [doubt] = doubts(points, times_s)
    assert (doubt.words, doubt.first, doubt.last) == ("jumped 6 mm", wrong[0], wrong[-1])


@pytest.mark.parametrize(("fps", "missing", "runs"), [(25, 2, 1), (25, 50, 2), (120, 12, 1), (120, 50, 2), (2, 0, 1)])
def test_a_run_ends_at_a_long_gap(fps, missing, runs):
    times_s = np.r_[0:60, 60 + missing : 120 + missing] / fps
    points = still_face(times_s)
    points[45:75, CORNER] += (8, 0, 0)
    assert len(doubts(points, times_s)) == runs


def test_a_correction_fades_by_time_whatever_the_rate_and_gaps():
    def carried(times_s):
        points = still_face(times_s)
        keys = Keyframes(np.array([0]), points[:1, CORNER] + (1, 0, 0), np.ones((len(points), 1), bool))
        point = built_in_scheme("ibug68").points[CORNER]
        places, errors, _ = propagate(tracked(points, times_s), point, keys, np.full((len(points), 3), np.nan))
        at = np.searchsorted(times_s, [0.2, 2])
        return np.append(places[at, 0] - points[at, CORNER, 0], errors[at])

    wanted = carried(np.arange(75) / 25)
    assert wanted[0] > wanted[1] + 0.01
    assert carried(np.arange(360) / 120) == pytest.approx(wanted)
    assert carried(np.r_[0:8, 50:75] / 25) == pytest.approx(wanted)


def test_review_follows_the_sequences_rate(invented):
    invented.detected[2:7, 30] += (0, 9, 0)
    invented.store()
    assert api.review(invented.project)[0].code == Reason.SHAPE
    invented.project.history.apply(edits.set_frame_rate(invented.sequence, 100))
    assert (30, Reason.JUMP) in [(one.point.ibug, one.code) for one in api.review(invented.project) if one.is_flag]
