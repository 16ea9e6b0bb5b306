import numpy as np
import pytest

from facegcn_gui.core.measuring.summary import summarise

TENTH = np.arcsin(np.sqrt(0.1)) / np.pi  # the share of a sine's hump at which its square reaches 0.1


def smile(times_s, height=10.0):
    """At rest until 0.5 s, and back at rest at 2.5 s."""
    return height * np.sin(np.pi * ((times_s - 0.5) / 2).clip(0, 1)) ** 2


@pytest.mark.parametrize(("fps", "noise"), [(10, 0), (30, 0.05), (60, 0.1), (120, 0.15)])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_movement_of_either_sign_is_summarised_at_any_rate_despite_noise(fps, noise, sign):
    times = np.arange(3 * fps) / fps
    jitter = np.random.default_rng(0).normal(0, noise, len(times)) * (times > 0)
    summary = summarise(times, 50 + sign * smile(times) + jitter, 0)
    assert summary.rest == 50
    assert summary.peak == pytest.approx(50 + sign * 10, abs=3 * noise + 1e-9)
    assert times[summary.peak_position] == pytest.approx(1.5, abs=0.1)
    assert summary.peak_speed == pytest.approx(10 * np.pi / 2, rel=0.1)
    assert summary.onset_s == pytest.approx(0.5 + 2 * TENTH, abs=0.03)
    assert summary.duration_s == pytest.approx(2 - 4 * TENTH, abs=0.05)


def test_missing_frames_and_values_change_no_time_or_speed():
    times = np.delete(np.arange(90) / 30, [28, 29, 30, 31])
    values = np.where(np.isin(range(86), [50, 51, 70]), np.nan, smile(times))
    summary = summarise(times, values, 0)
    assert (summary.peak_speed, summary.onset_s) == pytest.approx((10 * np.pi / 2, 0.5 + 2 * TENTH), rel=0.03)


def test_what_a_curve_does_not_show_is_left_empty():
    times = np.arange(60) / 30
    assert np.isnan(summarise(times, smile(times), 0).duration_s)  # It is still smiling at the end.
    jitter = summarise(times, np.random.default_rng(0).normal(0, 0.1, 60), 0)
    assert np.isnan([jitter.onset_s, jitter.peak_speed]).all()
    assert summarise(times[:1], np.array([4.0]), 0)[:3] == (4, 4, 0)
    assert summarise(times[:2], np.array([np.nan, 4]), 0).peak_position == -1


def test_a_sudden_start_keeps_its_speed_in_a_noisy_curve():
    times = np.arange(40) / 30
    rise = 9 * (1 - np.exp(-((times / 0.2) ** 1.5)))
    jitter = np.random.default_rng(0).normal(0, 0.15, 40) * (times > 0)
    assert summarise(times, rise + jitter, 0).peak_speed == pytest.approx(np.gradient(rise, times).max(), rel=0.1)
