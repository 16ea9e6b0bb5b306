import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from planted import plant_points
from shapes import apart, read_rows

from facegcn_gui import api
from facegcn_gui.cli import commands
from facegcn_gui.cli.main import main
from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.geometry.alignment import fit_similarity
from facegcn_gui.core.jobs.job import Job
from facegcn_gui.core.landmarks.schemes import Point, Scheme, anchor_point, built_in_scheme
from facegcn_gui.core.landmarks.skin import estimated_skin
from facegcn_gui.core.measuring import study as study_module
from facegcn_gui.core.measuring.saved import saved_definitions
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.annotations import annotations
from facegcn_gui.core.project.project import Project
from facegcn_gui.core.project.scheme_edits import remove_scheme, save_scheme
from facegcn_gui.demo.cohort import SyntheticSequence, perform
from facegcn_gui.demo.heads import makehuman

TAKE, STILL = "Demo01/Happy", "Demo02/Neutral"
CORNER, WIDTH = "displacement:left_mouth_corner", "distance:right_mouth_corner,left_mouth_corner"
POINTS = built_in_scheme("ibug68").points


def names(project):
    return [one.name for one in saved_definitions(project)]


def true_paths():
    return np.array(perform(SyntheticSequence(Path(), 0, "Happy", 12))[0], float)[:, makehuman().ibug68]


def test_the_command_keeps_measurements_and_writes_a_row_for_each_sequence(project_path, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(commands, "stop_workers", lambda: None)
    with Project(project_path) as project:
        project.history.apply(edits.set_attributes(project.catalogue.sequence(TAKE), {"group": "=1+1", "Peak": "x"}))
    out, start = tmp_path / "table.csv", ["measure", str(project_path), "--sequence", "Demo01"]
    assert main([*start, "--add", CORNER, "--add", "Smile width=distance:ch_R, ch_L"]) == 0
    printed = capsys.readouterr()
    assert "Smile width" in printed.out
    assert "assume 25 frames a second" in printed.err
    assert main([*start, "-o", str(out)]) == 0
    rows = read_rows(out)
    assert [(row["sequence"], row["measurement"], row["unit"]) for row in rows] == [
        (sequence, name, "mm") for sequence in ("Happy", "Neutral", "Surprise") for name in (CORNER, "Smile width")
    ]
    widths = apart(*true_paths()[:, [48, 54]].transpose(1, 0, 2))
    assert float(rows[1]["change"]) == pytest.approx(np.ptp(widths), abs=1.5)
    assert (rows[0]["rest"], rows[0]["peak_frame"], rows[0]["peak_time_s"]) == ("0", "6", "0.24")
    assert (rows[0]["group"], rows[0]["scan_Peak"], rows[2]["group"], rows[2]["peak"]) == ("'=1+1", "x", "", "")
    plot = tmp_path / "plot.svg"
    assert main([*start[:3], "group==1+1", "--only", CORNER, "--by-frame", "-o", str(out), "--plot", str(plot)]) == 0
    assert [row["frame"] for row in read_rows(out)] == [str(number) for number in range(12)]
    assert read_rows(out)[6]["value"] == rows[0]["peak"]
    assert "Left mouth corner: displacement" in plot.read_text()


def test_every_kind_agrees_with_the_points_behind_it(project):
    kinds = [WIDTH, "surface:ex_R,ex_L", "angle:right_mouth_corner,nose_tip,left_mouth_corner", "pls:A", CORNER]
    kinds += ["displacement:right_mouth_corner", "ratio:right_mouth_corner,left_mouth_corner", "ratio:ch_R"]
    width, over_nose, angle, _, left, right, ratio, paired = api.measure(project, add=kinds, sequences="Demo02/Happy")
    points = api.landmarks(project, "Demo02/Happy")[1].points
    assert width.values[1] == pytest.approx(apart(points[48], points[54]), abs=0.05)
    assert over_nose.values[1] > apart(points[36], points[45]) + 4
    first, second = (arm / np.linalg.norm(arm) for arm in points[[48, 54]] - points[30])
    assert (angle.unit, angle.values[1]) == ("degrees", pytest.approx(np.degrees(np.arccos(first @ second)), abs=0.1))
    assert ratio.summary.peak == paired.summary.peak == pytest.approx(left.summary.peak / right.summary.peak)
    assert np.isnan(ratio.values[0])
    assert ratio.values[1] == pytest.approx(left.values[1] / right.values[1])


def test_a_displacement_leaves_out_the_heads_motion(project):
    corner, root = api.measure(project, add=[CORNER, "displacement:nose_root"], sequences=TAKE)
    truth = true_paths()
    upper_face = np.isin(range(68), range(27, 31)) | np.isin(range(68), [0, 16, 39, 42])
    still = np.array([fit_similarity(one, truth[0], upper_face * 1.0, rigid=True)(one) for one in truth])
    assert root.summary.peak < 0.5 < 0.9 < apart(truth[:, 27], truth[0, 27]).max()
    assert corner.values == pytest.approx(apart(still[:, 54], still[0, 54]), abs=1.5)
    frame = annotations(project, project.catalogue.sequence(TAKE))[11]
    project.history.apply(edits.move_point(frame.frame, POINTS[27], frame.core_points()[28], "", (11, 11)))
    assert api.measure(project, sequences=TAKE)[1].summary.peak == pytest.approx(apart(*truth[0, 27:29]), abs=2)


def test_farkas_distances_are_those_between_the_exported_points(project):
    results = {one.measurement.name: one.summary.rest for one in api.measure(project, add="farkas", sequences=STILL)}
    [found] = api.landmarks(project, STILL, scheme="farkas").values()
    places = dict(zip(found.names, found.points, strict=True))
    assert results["Nose width (al-al)"] == pytest.approx(apart(places["alare_left"], places["alare_right"]), abs=0.05)
    assert len(results) == 12
    assert np.isfinite(list(results.values())).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("left_mouth_corner", "give a kind and points"),
        ("speed:chin", "isn't a kind of measurement"),
        ("distance:chin", "takes 2 points, and has 1"),
        ("distance:chin,", "takes 2 points, and has 1"),
        ("distance:chin,chin", "the same point twice"),
        ("displacement:left_moth_corner", "similar names are left_mouth_corner"),
        ("ratio:chin", "no counterpart"),
        ("pls:Z", "there is no 'Z'"),
        ("absent.json", "No such file"),
    ],
)
def test_a_mistake_is_named_and_leaves_the_project_as_it_was(project, text, message):
    with pytest.raises(FaceGCNError, match=message):
        api.measure(project, add=[WIDTH, text])
    assert names(project) == []


def test_adding_and_removing_can_be_undone_and_nothing_is_added_twice(project):
    for _ in range(2):
        api.measure(project, add=[WIDTH, CORNER, WIDTH], sequences=STILL)
    assert api.measure(project, remove=[WIDTH, CORNER]) == []
    project.history.undo()
    assert names(project) == [WIDTH, CORNER]
    project.history.undo()
    assert names(project) == []


def test_a_scheme_file_carries_measurements_and_the_points_that_they_need(project, study, tmp_path):
    core = api.landmarks(project, STILL)[0].points
    cheek = anchor_point("cheek, left", "", (core[46] + core[54]) / 2, estimated_skin(core))
    shared = tmp_path / "protocol.json"
    lift = {"name": "Lift", "kind": "distance", "points": [cheek.name, "left_mouth_corner"]}
    shared.write_text(json.dumps({"name": "ours", "points": [cheek.as_json()], "measurements": [lift]}), "utf-8-sig")
    [ours] = api.measure(project, add=shared, sequences=STILL)
    api.share_measurements(project, shared)
    with Project(shutil.copy(study / "study.facegcn", study / f"{tmp_path.name}-other.facegcn")) as other:
        [theirs] = api.measure(other, add=shared, sequences=STILL)
        assert (theirs.measurement.name, theirs.summary.rest) == ("Lift", pytest.approx(ours.summary.rest))
        other.history.apply(remove_scheme(other, *other.settings.schemes().values()))
        with pytest.warns(UserWarning, match="left out Lift: there is no point 'cheek, left'"):
            assert len(api.measure(other, add=WIDTH, sequences=STILL)) == 1


def test_a_measurement_keeps_its_point_when_another_scheme_takes_the_name(project):
    def peak():
        return api.measure(project, add="distance:mark,nose_tip", sequences=STILL)[0].summary.peak

    project.history.apply(save_scheme(project, "", Scheme("second", (Point("mark", "", 8),))))
    to_chin = peak()
    project.history.apply(save_scheme(project, "", Scheme("first", (Point("mark", "", 33),))))
    assert api.measure(project, sequences=STILL)[0].summary.peak == to_chin > 40
    with pytest.raises(FaceGCNError, match="already a different measurement"):
        peak()


def test_an_imported_set_is_measured_by_its_own_names(project, tmp_path):
    points = api.landmarks(project, STILL)[0].points
    own = {"Dimple L": (points[54] + points[12]) / 2, "Tip": points[30], "Jowl R": (points[48] + points[5]) / 2}
    lines = [f"{name},{x},{y},{z}" for name, (x, y, z) in own.items()]
    (file := tmp_path / "lab.csv").write_text("\n".join(["name,x,y,z", *lines]))
    api.import_landmarks(project, file, frame=f"{STILL}/0", job=Job(on_warning=print))
    with pytest.raises(FaceGCNError, match="is in the landmark set 'lab'"):
        api.measure(project, add="distance:left dimple,Jowl R")
    [result] = api.measure(project, add="distance:left dimple,Jowl R", landmark_set="lab", sequences=STILL)
    assert result.summary.rest == pytest.approx(apart(own["Dimple L"], own["Jowl R"]), abs=1e-3)


def test_a_change_redoes_only_its_own_sequence_and_shows_in_its_row(project, monkeypatch):
    def rows():
        measured.clear()
        return {one.sequence.label: one for one in api.measure(project, add=WIDTH, sequences="Demo01")}

    measured, measure = [], study_module.measure_sequence

    def spy(face, *others):
        measured.append(face.annotated.sequence.label)
        return measure(face, *others)

    monkeypatch.setattr(study_module, "measure_sequence", spy)
    before, sequence = rows(), project.catalogue.sequence(TAKE)
    assert not before[TAKE].checked
    assert not before[TAKE].flagged.any()
    rows()
    assert measured == []

    frame = annotations(project, sequence)[7]
    points = frame.stored.findings.points
    plant_points(project, frame.frame, replace(frame.stored.findings, points=points + 9 * np.eye(68)[54, :, None]))
    assert np.flatnonzero(rows()[TAKE].flagged).tolist() == [7]
    assert measured == [TAKE]

    for index, other in ((48, 49), (54, 54)):
        project.history.apply(edits.move_point(frame.frame, POINTS[index], points[other], "", (7, 7)))
    after = rows()[TAKE]
    assert (after.checked, after.values[7]) == (True, pytest.approx(apart(points[49], points[54])))

    project.history.apply(edits.set_frame_rate(sequence, 50))
    assert rows()[TAKE].summary.peak_speed == pytest.approx(2 * after.summary.peak_speed)
    project.history.apply(edits.set_moment(project.catalogue.frames(sequence)[6], "neutral", True))
    assert rows()[TAKE].summary.rest == pytest.approx(after.values[6], abs=0.3)


def test_values_that_are_missing_while_the_scans_are_away_are_not_kept(study, tmp_path):
    scans = shutil.copytree(study / "scans" / STILL, tmp_path / "scans" / STILL)
    with Project(shutil.copy(study / "study.facegcn", tmp_path)) as project:
        scans.rename(scans.with_name("away"))
        with pytest.warns(UserWarning, match="the scan is missing or has changed"):
            [result] = api.measure(project, add="surface-distance:ex_R,ex_L", sequences=STILL)
        assert np.isnan(result.summary.rest)
        scans.with_name("away").rename(scans)
        assert api.measure(project, sequences=STILL)[0].summary.rest > 80
