"""The fixtures were written by releases, so they are never made again."""

import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest

from facegcn_gui import api
from facegcn_gui.core.diagnosis.explain import explain
from facegcn_gui.core.diagnosis.rerun import case_of
from facegcn_gui.core.errors import ProjectError
from facegcn_gui.core.landmarks.schemes import built_in_scheme
from facegcn_gui.core.matching.trained_model import TrainedModel
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.cache import digest
from facegcn_gui.core.project.measurements import stored_measurements
from facegcn_gui.core.project.project import Project
from facegcn_gui.core.workflows.detect import undoing_detection

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.filterwarnings("ignore:.*No such file")
def test_a_format_1_project_opens_whole(tmp_path):
    with Project(shutil.copy(FIXTURES / "format-1.facegcn", tmp_path)) as project:
        [sequence] = project.catalogue.sequences()
        assert (sequence.label, sequence.fps, sequence.unit, sequence.neutral_frame) == ("P1/visit1/smile", 60, "mm", 2)
        frames = {frame.number: frame for frame in project.catalogue.frames(sequence)}
        corrections, failures = project.sets.corrections(sequence), project.sets.failures(sequence)
        nose = corrections[frames[0].id, "ibug68:30"]
        assert (nose.place.tolist(), nose.author, nose.reach, nose.locked) == ([1, -35, 41], "rater", (0, 1), True)
        assert np.isnan(corrections[frames[1].id, "ibug68:8"].place).all()
        assert project.sets.points(sequence)[frames[0].id].findings.points.shape == (68, 3)
        assert failures[frames[3].id].reason == "the file is empty"
        assert project.sets.accepted(sequence)[frames[2].id] == {"ibug68:17"}
        assert project.sets.audit_clicks()[frames[0].id]["ibug68:36"].tolist() == [-40, 0, 10]
        assert (project.settings.rigid_points(), project.settings.custom_points()[0].name) == ((30, 36, 45), "dimple")
        assert api.landmarks(project, sequence.label, landmark_set="theirs")[0].states[30] == "imported"
        assert (sequence.enrolled, project.catalogue.left_out(sequence), api.evaluations(project)) == (True, {}, [])


def test_a_read_only_format_1_project_opens_and_is_left_as_it_is(tmp_path, monkeypatch):
    path, connect = Path(shutil.copy(FIXTURES / "format-1.facegcn", tmp_path)), sqlite3.connect
    before = path.read_bytes()
    # Root may write to any file, so SQLite itself is told not to.
    monkeypatch.setattr(
        sqlite3,
        "connect",
        lambda name, **more: connect(f"file:{name}?mode=ro" if name == path else name, uri=True, **more),
    )
    with Project(path) as project:
        assert api.gallery(project) == ["P1/visit1/smile"]
        with pytest.raises(ProjectError, match="read-only"):
            api.gallery(project, remove=["P1"])
    assert path.read_bytes() == before


@pytest.fixture
def format_2(study, tmp_path):
    """Beside the scans that it was made from."""
    with Project(shutil.copy(FIXTURES / "format-2.facegcn", study / f"{tmp_path.name}.facegcn")) as project:
        yield project


def test_a_format_2_project_keeps_its_choices_for_matching(format_2):
    sequences = format_2.catalogue.sequences()
    assert [one.label for one in sequences if not one.enrolled] == ["Demo03/Happy"]
    assert [one.label for one in sequences if one.mirrored] == ["Demo02/Surprise"]
    assert [one.label for one in sequences if one.colour_ignored] == ["Demo02/Happy"]
    assert format_2.catalogue.sequence("Demo01/Surprise").mm_per_unit == 1.02
    assert format_2.catalogue.left_out(format_2.catalogue.sequence("Demo01/Happy")) == {5: "a hand", 6: "a hand"}
    assert format_2.results.count_edits() == (5, 5)


def test_a_format_2_evaluation_is_reported_and_its_failure_reruns(format_2, tmp_path):
    [evaluation] = api.evaluations(format_2)
    [failure] = evaluation.cases
    assert (evaluation.title, evaluation.probe_name(failure)) == ("Surface, cross-emotion", "Demo02/Surprise2")
    assert "83.3%" in api.report(format_2, evaluation, tmp_path / "report.html", faces=False).read_text("utf-8")
    # Its wrong label was mended after the evaluation.
    assert explain(format_2, case_of(evaluation, failure)).rerun.standing() == "Demo03 ranks first"


@pytest.mark.parametrize("name", ["1-facegcn", "1-pls", "2-best", "2-surface", "2-facegcn", "2-pls", "2-mlp", "3-pls"])
def test_a_released_model_still_identifies(project, name):
    model = TrainedModel.load(FIXTURES / f"format-{name}.safetensors")
    assert [api.identify(project, f"{one}/Happy", model=model).decision for one in model.subjects] == model.subjects


def test_a_scans_fingerprint_is_as_in_format_1_so_that_models_know_what_they_trained_on():
    assert digest("000.ply", "5:7") == "eeb1894117c52dbf738dcf7e561babf739ddd807"


@pytest.mark.parametrize("how", ["undo", "restore"])
def test_an_earlier_detectors_landmarks_stay_until_they_are_redone_and_can_be_brought_back(format_2, study, how):
    def state():
        [found] = api.landmarks(format_2, sequence.label).values()
        return found.points.tolist(), format_2.sets.accepted(sequence), format_2.sets.names()

    sequence, folder = format_2.catalogue.sequence("Demo01/Neutral"), study / "scans/Demo01/Neutral"
    [frame] = format_2.catalogue.frames(sequence)
    for point in built_in_scheme("ibug68").points:
        format_2.history.apply(edits.accept([frame], point, "rater", frame))
    before, undoing = state(), undoing_detection(format_2, sequence)
    assert "landmarked 27 frames" in api.detect(folder, format_2).overview[-1]
    assert state() == before
    assert "landmarked 26 frames" in api.detect(folder, format_2, again=True).overview[-1]
    assert (state()[0] != before[0], state()[2]) == (True, ["detected", "earlier detection"])
    api.remove_subject(format_2, "Demo03")
    if how == "undo":
        format_2.history.write(undoing.changes)
    else:
        assert api.restore(format_2, detections=True) == 1
    assert state() == before


def test_a_format_3_project_opens_whole(study, tmp_path):
    def producers(label, name="detected"):
        return {one.producer for one in project.sets.provenances(project.catalogue.sequence(label), name).values()}

    scans = shutil.copytree(study / "scans", tmp_path / "scans")
    with Project(shutil.copy(FIXTURES / "format-3.facegcn", tmp_path)) as project:
        described = {(row["subject"], row["group"], row["fps"]) for row in api.scans(project)}
        assert described == {("Demo01", "control", 60), ("Demo02", "patient", 60)}
        assert project.sets.names() == ["detected", "earlier detection", "theirs"]
        assert (producers("Demo02/Neutral"), producers("Demo01/Neutral", "theirs")) == ({"three clicks"}, {"import"})
        assert [one.title for one in api.evaluations(project)] == ["Surface, cross-emotion"]
        assert api.restore(project, ["Demo01"], detections=True) == 1
        # This frame's work was set aside when its scan was replaced. It returns now that the first scan is back.
        assert [frame.number for frame in project.catalogue.frames(set_aside=True)] == [1]
        assert any("was removed" in line for line in api.detect(scans, project).overview)
        assert api.landmarks(project, "Demo02/Happy")[1].states[30] == "corrected"


def test_a_format_4_project_opens_whole(study, tmp_path):
    with Project(shutil.copy(FIXTURES / "format-4.facegcn", study / f"{tmp_path.name}.facegcn")) as project:
        scheme, still = project.settings.scheme("smile study"), project.catalogue.sequence("Demo02/Neutral")
        assert (len(scheme.points), [curve.name for curve in scheme.curves]) == (14, ["lip"])
        assert (still.ignored_parts, len(stored_measurements(project))) == (("chin",), 4)
        assert [key for _, key in project.sets.corrections(still)] == [scheme.points[scheme.index_of["left_cheek"]].key]
        steadied = project.sets.estimates(project.catalogue.sequence("Demo02/Happy"))
        assert {one.state for one in steadied.values()} == {"steadied"}
        assert api.landmarks(project, "Demo03/Neutral", landmark_set="lab")[0].states == ("learnt",)
