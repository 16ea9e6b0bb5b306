import numpy as np
import pytest
from planted import plant_failure

from facegcn_gui import api
from facegcn_gui.core.errors import ProjectError
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.project import Project
from facegcn_gui.core.workflows.agreement import audit_result, audit_sample


def queue(invented):
    return [(entry.point.ibug, entry.span, entry.code) for entry in api.review(invented.project) if entry.is_flag]


def test_a_sound_sequence_with_a_blink_has_no_flags(invented):
    invented.store()
    assert queue(invented) == []


def test_faults_come_worst_first_as_runs_with_their_reasons(invented):
    invented.detected[10, 30] += (0, 9, 0)
    invented.detected[20:30, 48] += (6, 0, 0)
    invented.expected[40:44, 19], invented.at_rim[40:44, 19] = 2.8, True
    invented.store()
    plant_failure(invented.project, invented.frames[59])
    assert queue(invented) == [
        (None, "59", "no-face"),
        (30, "10", "jump"),
        (48, "20-29", "shape"),
        (19, "40-43", "hole"),
    ]
    assert api.review(invented.project)[1].reason in ("jumped 8 mm", "jumped 9 mm")


def test_an_accepted_entry_stays_accepted_and_a_corrected_one_goes(invented):
    invented.detected[10, 30] += (0, 9, 0)
    invented.detected[20:30, 48] += (6, 0, 0)
    invented.store()
    entry = api.review(invented.project)[1]
    invented.project.history.apply(edits.accept(entry.frames, entry.point, "rater", entry.frame))
    invented.correct(10, 30)
    invented.store()
    with Project(invented.project.path) as reopened:
        assert [entry for entry in api.review(reopened) if entry.is_flag] == []


def test_two_raters_and_the_detector_are_compared_on_what_people_placed(invented, tmp_path):
    invented.detected = invented.truth
    invented.store()
    with pytest.raises(ProjectError, match="no detected point has been corrected"):
        api.compare(invented.project)
    invented.correct(0, 30, (3, 0, 0))
    invented.project.save_as(tmp_path / "first.facegcn")
    invented.correct(0, 30, (3, 4, 0))
    assert api.compare(invented.project).rows() == [(30, "nose_tip", 1, 5, 5, 5)]
    assert api.compare(invented.project, tmp_path / "first.facegcn").rows() == [(30, "nose_tip", 1, 4, 4, 4)]


def test_an_audit_gives_an_error_rate_with_intervals_and_corrects_nothing(invented):
    invented.detected = invented.truth
    invented.store()
    sample = audit_sample(invented.project, 20, np.random.default_rng(0))
    for number, (frame, point) in enumerate(sample):
        place = invented.truth[frame.number, point.ibug] + (1 if number < 15 else 3, 0, 0)
        invented.project.history.apply(edits.audit_click(frame, point, place, "rater"))
    summary = audit_result(invented.project).summary(with_intervals=True)
    assert "20 points, mean 1.50 mm (95% interval 1." in summary
    assert "75% within 2 mm (95% interval 53% to 89%)" in summary
    assert invented.project.sets.corrections(invented.sequence) == {}
