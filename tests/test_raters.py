import json

import numpy as np
import pytest
from shapes import read_rows

from facegcn_gui import api
from facegcn_gui.cli.main import main
from facegcn_gui.core.errors import ProjectError
from facegcn_gui.core.landmarks.face_model import rigid_head_pose
from facegcn_gui.core.landmarks.reliability import BlandAltman, intraclass_correlation, technical_error
from facegcn_gui.core.landmarks.schemes import Scheme, built_in_scheme
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.records import DETECTED
from facegcn_gui.core.workflows.blind import SECOND_PASS, audit_sample, second_pass_sample

IBUG = built_in_scheme("ibug68")
# Bland and Altman, Lancet 1986, table 1: peak flow by two meters.
WRIGHT = np.array([494, 395, 516, 434, 476, 557, 413, 442, 650, 433, 417, 656, 267, 478, 178, 423, 427])
MINI = np.array([512, 430, 520, 428, 500, 600, 364, 380, 658, 445, 432, 626, 260, 477, 259, 350, 451])


def test_the_icc_is_that_of_shrout_and_fleiss_table_2():
    ratings = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]])
    assert intraclass_correlation(ratings) == pytest.approx(0.29, abs=0.005)
    assert np.isnan([intraclass_correlation(ratings[:2]), intraclass_correlation(0 * ratings)]).all()


def test_the_bias_and_its_spread_are_those_that_bland_and_altman_published():
    found = BlandAltman.of(WRIGHT - MINI)
    assert (found.bias, found.sd) == pytest.approx((-2.1, 38.8), abs=0.05)
    assert found.limits == pytest.approx((-2.1 - 1.96 * 38.8, -2.1 + 1.96 * 38.8), abs=0.15)


def test_the_technical_error_is_the_spread_within_pairs_that_scipys_anova_finds():
    from scipy.stats import f_oneway

    pairs = np.column_stack([WRIGHT, MINI])
    between = 2 * pairs.mean(1).var(ddof=1)
    assert technical_error(WRIGHT - MINI) == pytest.approx(np.sqrt(between / f_oneway(*pairs).statistic))


@pytest.fixture
def exact(invented):
    invented.detected = invented.truth
    invented.store()
    return invented


def click_blind(invented, number, index, offset):
    project, place = invented.project, invented.truth[number, index] + offset
    project.history.write([project.sets.creating(SECOND_PASS, IBUG)])
    project.history.apply(edits.blind_click(invented.frames[number], IBUG.points[index], place, "other", SECOND_PASS))


def test_two_raters_are_compared_only_on_what_both_placed(exact, tmp_path):
    with pytest.raises(ProjectError, match="no detected point has been corrected"):
        api.compare(exact.project)
    exact.correct(0, 30, (3, 0, 0))
    exact.project.save_as(tmp_path / "first.facegcn")
    exact.correct(0, 30, (3, 4, 0))
    assert api.compare(exact.project).rows() == [(30, "nose_tip", 1, 5, 5, 5)]
    exact.correct(0, 8, (0, 2, 0))
    found = api.compare(exact.project, tmp_path / "first.facegcn")
    assert found.rows() == [(30, "nose_tip", 1, 4, 4, 4)]
    assert found.summary().endswith("technical error 2.83 mm; left out: 1 point that only one of them placed")


def test_a_second_pass_gives_its_bias_along_the_heads_axes(exact, tmp_path, capsys):
    for number in range(0, 60, 6):
        exact.correct(number, 57)
        click_blind(exact, number, 57, -2 * rigid_head_pose(exact.truth[number]).rotation[1])
    exact.project.history.apply(edits.accept(exact.frames[:1], IBUG.points[30], "rater", exact.frames[0]))
    click_blind(exact, 0, 30, (1, 0, 0))
    outputs = ["-o", str(tmp_path / "t.csv"), "--plot", str(tmp_path / "plot.svg")]
    assert main(["compare", str(exact.project.path), "--other-set", SECOND_PASS, "--json", *outputs]) == 0
    [row] = json.loads(capsys.readouterr().out)
    assert [row[name] for name in ("points", "tem_mm", "bias_x_mm", "bias_y_mm", "icc_z")] == [10, 1.41, 0, 2, 1]
    assert 0.5 < row["icc_y"] < 0.99
    assert read_rows(tmp_path / "t.csv")[0]["bias_y_mm"] == "2"
    assert "bias 2.00, limits 2.00 to 2.00" in (tmp_path / "plot.svg").read_text()
    assert [row[0] for row in api.compare(exact.project, other_set=SECOND_PASS, with_accepted=True).rows()] == [30, 57]
    with pytest.raises(ProjectError, match="with itself"):
        api.compare(exact.project, other_set=DETECTED)


def test_a_second_pass_takes_the_scans_that_were_placed_by_hand_and_resumes(exact):
    scheme = Scheme("", IBUG.points[30:32])
    exact.correct(7, 30)
    exact.correct(41, 31)
    questions = second_pass_sample(exact.project, DETECTED, scheme, 2, SECOND_PASS)
    assert sorted((frame.number, point.ibug) for frame, point in questions) == [(7, 30), (7, 31), (41, 30), (41, 31)]
    click_blind(exact, questions[0][0].number, 30, 0)
    assert second_pass_sample(exact.project, DETECTED, scheme, 2, SECOND_PASS) == questions[1:]


def test_an_audit_gives_an_error_rate_with_intervals_and_corrects_nothing(exact):
    sample = audit_sample(exact.project, DETECTED, IBUG, 20, np.random.default_rng(0))
    for number, (frame, point) in enumerate(sample):
        place = exact.truth[frame.number, point.ibug] + (1 if number < 15 else 3, 0, 0)
        exact.project.history.apply(edits.blind_click(frame, point, place, "rater"))
    summary = api.audit(exact.project).summary()
    assert "20 points, mean 1.50 mm (95% interval 1." in summary
    assert "75% within 2 mm (95% interval 53% to 89%)" in summary
    assert exact.project.sets.corrections(exact.sequence) == {}
    assert exact.project.sets.names() == [DETECTED]
