"""Work follows a scan that is copied, moved or saved again, and is set aside when the surface is another."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from resaving import TURN, click_near, copy_of, photograph, resave
from shapes import apart, read_rows, write_obj

from facegcn_gui import api
from facegcn_gui.core.errors import ProjectError
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.jobs.job import Job
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.core.landmarks.schemes import built_in_scheme
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.annotations import annotations
from facegcn_gui.core.project.database import ConflictError
from facegcn_gui.core.project.placement import place_frame
from facegcn_gui.core.project.project import Project
from facegcn_gui.core.workflows.detect import detect_with_clicks, undoing_detection

STILL, TAKE, OTHER = "Demo01/Neutral", "Demo02/Surprise", "Demo02/Neutral"
FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def scans(study, tmp_path):
    return copy_of(study, tmp_path / "scans", STILL, TAKE, OTHER)


@pytest.fixture
def project(scans, tmp_path):
    with Project(tmp_path / "p.facegcn", create=True) as opened:
        api.detect(scans, opened)
        yield opened


def points(project, label=STILL, number=0, **options):
    return api.landmarks(project, label, **options)[number]


def producers(project, label):
    return [one.producer for one in project.sets.provenances(project.catalogue.sequence(label)).values()]


def eye_width_mm(project, label, number=0):
    [frame] = [one for one in annotations(project, project.catalogue.sequence(label)) if one.frame.number == number]
    return apart(*place_frame(frame, built_in_scheme("ibug68")).core[[36, 45]])


def start_from_clicks(project, label):
    found, [frame] = points(project, label).points, project.catalogue.frames(project.catalogue.sequence(label))
    detect_with_clicks(
        project, frame, np.array([found[ibug.LEFT_EYE].mean(0), found[ibug.RIGHT_EYE].mean(0), found[30]])
    )


@pytest.mark.parametrize("given", [None, "mm"])
def test_a_scan_exported_again_in_another_unit_keeps_its_true_size(project, scans, given):
    before = eye_width_mm(project, STILL)
    api.scans(project, unit=given)
    resave(scans / STILL / "000.ply", lambda vertices: vertices / 10)
    api.detect(scans, project)
    assert project.catalogue.sequence(STILL).unit == "cm"
    assert project.catalogue.sequence(STILL).unit_assumed == (given is None)
    assert eye_width_mm(project, STILL) == pytest.approx(before, abs=0.5)


def test_one_frame_in_another_unit_is_flagged_measured_rightly_and_reached_by_corrections(project, scans, tmp_path):
    click_near(project, TAKE)
    before, width = points(project, TAKE, 1).points[30], eye_width_mm(project, TAKE, 1)
    resave(scans / TAKE / "001.ply", lambda vertices: vertices / 1000)
    assert any("another unit" in line for line in api.detect(scans, project).warnings)
    assert [(one.frame.number, one.code) for one in api.review(project)[:1]] == [(1, "unit")]
    assert eye_width_mm(project, TAKE, 1) == pytest.approx(width, abs=0.5)
    assert apart(points(project, TAKE, 1).points[30] * 1000, before) < 0.5
    rows = read_rows(api.export(project, tmp_path / "out.csv"))
    assert {(row["frame"], row["unit"]) for row in rows if row["sequence"] == "Surprise"} == {("0", "mm"), ("1", "m")}


def test_a_failed_retry_keeps_the_landmarks_and_a_failure_holds_only_for_its_route(scans, tmp_path):
    bare, path = write_obj(read_scan(scans / STILL / "000.ply"), tmp_path / "bare.obj"), tmp_path / "bare.facegcn"
    assert "no texture photograph" in api.detect(bare, path, on_photograph=True).failures[0]
    assert api.detect(bare, path).detected == 1
    before = points(path, "bare/bare").points
    summary = api.detect(bare, path, again=True, on_photograph=True)
    assert (summary.landmarked, summary.failures, "earlier landmarks are kept" in summary.warnings[0]) == (1, [], True)
    np.testing.assert_array_equal(points(path, "bare/bare").points, before)
    assert (api.detect(bare, path).detected, [one for one in api.review(path) if one.code == "no-face"]) == (0, [])


def test_a_copied_study_keeps_points_from_clicks_and_photographs_and_detects_nothing(project, scans, tmp_path_factory):
    start_from_clicks(project, OTHER)
    photograph(scans / STILL / "000.ply")
    api.detect(scans / STILL, project, again=True, on_photograph=True)
    before = [points(project, label).points for label in (STILL, OTHER)]
    copy = shutil.copytree(scans.parent, tmp_path_factory.mktemp("copy") / "study", copy_function=shutil.copy)
    with Project(copy / "p.facegcn") as copied:
        assert api.detect(copy / "scans", copied).detected == 0
        np.testing.assert_array_equal([points(copied, label).points for label in (STILL, OTHER)], before)
        for label in (STILL, OTHER):
            resave(copy / "scans" / label / "000.ply", lambda vertices: vertices + 15)
        api.detect(copy / "scans", copied)
        assert producers(copied, STILL) + producers(copied, OTHER) == ["photograph", "three clicks"]
        np.testing.assert_allclose(points(copied).points[27:31], before[0][27:31] + 15, atol=1e-3)
        np.testing.assert_allclose(points(copied, OTHER).points, before[1] + 15, atol=1e-3)


def test_a_second_copy_of_the_study_is_named_and_not_added(project, scans, tmp_path):
    summary = api.detect(shutil.copytree(scans, tmp_path / "backup"), project)
    assert (summary.landmarked, len(project.catalogue.frames())) == (4, 4)
    assert summary.overview[-1].endswith("a copy of a scan that the project has")


@pytest.mark.parametrize("how", ["replaced", "supplied late"])
def test_a_new_texture_renews_the_scores(scans, tmp_path, how):
    def score(path):
        return next(one.score for one in api.identify(path, OTHER).candidates if one.subject == "Demo02")

    api.detect(scans, tmp_path / "clean.facegcn")
    right, texture = score(tmp_path / "clean.facegcn"), scans / OTHER / "skin.jpg"
    own = texture.read_bytes()
    texture.unlink() if how == "supplied late" else shutil.copy(scans / STILL / "skin.jpg", texture)
    with Project(tmp_path / "p.facegcn", create=True) as project:
        api.detect(scans, project)
        assert abs(score(project) - right) > 0.001
        texture.write_bytes(own)
        assert score(project) == pytest.approx(right, abs=1e-6)


def cropped(mesh):
    kept = (mesh.vertices[:, 1] > np.quantile(mesh.vertices[:, 1], 0.08))[mesh.triangles].all(1)
    return replace(mesh, triangles=mesh.triangles[kept])


@pytest.mark.parametrize(
    ("move", "change"),
    [
        (lambda points: np.add(points, [15, 0, 0]), lambda mesh: mesh),
        (lambda points: (TURN.apply(points) / 1000).round(5), lambda mesh: mesh),
        (lambda points: TURN.apply(points) + 40, cropped),
    ],
    ids=["shifted", "turned and in metres", "cropped and turned"],
)
def test_all_work_follows_a_scan_that_is_saved_again_in_another_place(project, scans, tmp_path, move, change):
    place, [frame, _] = click_near(project, TAKE), project.catalogue.frames(project.catalogue.sequence(TAKE))
    scheme = built_in_scheme("ibug68")
    project.history.apply(edits.accept([frame], scheme.points[36], "rater", frame))
    project.history.apply(edits.blind_click(frame, scheme.points[30], place, "rater"))
    api.import_landmarks(project, api.export(project, tmp_path / "theirs.csv"))
    followed = points(project, TAKE, 1).points[30]
    for number in range(2):
        resave(scans / TAKE / f"00{number}.ply", move, change)
    assert "have followed it" in api.detect(scans, project).warnings[0]
    sequence, [moved] = project.catalogue.sequence(TAKE), move(place[None])
    [click] = project.sets.audit_clicks().values()
    for found in (
        points(project, TAKE).points[30],
        points(project, TAKE, landmark_set="theirs").points[30],
        click["ibug68:30"],
    ):
        assert apart(found, moved) * sequence.mm_per_unit < 0.02
    assert apart(points(project, TAKE, 1).points[30], move(followed[None])[0]) * sequence.mm_per_unit < 0.5
    assert list(project.sets.accepted(sequence).values()) == [{"ibug68:36"}]
    with pytest.raises(ConflictError):
        project.history.undo()


@pytest.mark.parametrize("other", ["another person", "the next frame", "its mirror image"])
def test_work_on_a_replaced_scan_is_set_aside_and_returns_with_the_scan(project, scans, tmp_path, other):
    place, path = click_near(project, TAKE), scans / TAKE / "000.ply"
    own = path.read_bytes()
    if other == "its mirror image":
        resave(path, lambda vertices: vertices * [-1, 1, 1])
    else:
        shutil.copy(scans / (STILL + "/000.ply" if other == "another person" else TAKE + "/001.ply"), path)
        resave(path)
    assert any("set aside" in line for line in api.detect(scans, project).warnings)
    rows = [row for row in read_rows(api.export(project, tmp_path / "out.csv")) if row["index"] == "30"]
    assert {(row["state"], row["reviewed"]) for row in rows} == {("detected", "false")}
    assert [one.frame.number for one in api.review(project) if one.code == "set-aside"] == [0]
    path.write_bytes(own)
    api.detect(scans, project)
    np.testing.assert_array_equal(points(project, TAKE).points[30], place)
    assert [one for one in api.review(project) if one.code == "set-aside"] == []


def test_set_aside_work_is_restored_onto_the_new_surface_and_that_can_be_undone(project, scans):
    place = click_near(project, STILL)
    resave(
        scans / STILL / "000.ply",
        lambda vertices: vertices + 15,
        lambda mesh: replace(mesh, vertices=mesh.smoothed().vertices),
    )
    api.detect(scans, project)
    assert points(project).states[30] == "detected"
    assert api.restore(project) == 1
    assert (points(project).states[30], apart(points(project).points[30], place + 15) < 1.5) == ("corrected", True)
    project.history.undo()
    assert [one.code for one in api.review(project)[:1]] == ["set-aside"]


def test_before_the_next_detection_a_moved_scan_gives_no_points_and_a_query_writes_nothing(project, scans):
    click_near(project, STILL)
    resave(scans / STILL / "000.ply", lambda vertices: vertices + 15)
    resave(scans / OTHER / "000.ply")
    before = project.path.read_bytes()
    with pytest.warns(match="has changed since"):
        assert set(points(project).states) == {"missing"}
    assert np.isfinite(points(project, OTHER).points[30]).all()
    api.review(project), api.scans(project), api.estimate_training(project), api.evaluations(project)
    assert project.path.read_bytes() == before


@pytest.mark.parametrize("saved_again", [False, True])
def test_a_renamed_folder_is_recognised_and_not_added_again(project, scans, tmp_path, saved_again):
    place = click_near(project, TAKE)
    project.history.apply(edits.relabel(project, project.catalogue.sequence(STILL), subject="Relabelled"))
    renamed = scans.rename(tmp_path / "renamed")
    for path in renamed.rglob("*.ply") if saved_again else ():
        resave(path, lambda vertices: vertices + 15)
    api.detect(renamed, project)
    assert [one.label for one in project.catalogue.sequences()] == ["Relabelled/Neutral", OTHER, TAKE]
    np.testing.assert_allclose(points(project, TAKE).points[30], place + 15 * saved_again, atol=1e-3)


def test_relinking_refuses_another_scan_of_the_same_name(project, scans, study, tmp_path):
    shutil.rmtree(scans / STILL)
    shutil.copytree(study / "scans/Demo03/Neutral", tmp_path / "wrong" / STILL)
    with pytest.raises(ProjectError, match="none of the lost scans"):
        api.relink(project, tmp_path / "wrong")
    shutil.copy(study / "scans" / STILL / "000.ply", tmp_path / "wrong/any name.ply")
    assert api.relink(project, tmp_path / "wrong") == 1


def test_swapped_and_renumbered_files_take_their_work_along(project, scans):
    first, second = click_near(project, STILL), click_near(project, TAKE, 1, reach=(1, 1))
    project.history.apply(edits.set_moment(project.catalogue.frames(project.catalogue.sequence(TAKE))[1], "apex", True))
    (
        (scans / STILL).rename(scans / "spare"),
        (scans / OTHER).rename(scans / STILL),
        (scans / "spare").rename(scans / OTHER),
    )
    (
        (scans / TAKE / "001.ply").rename(scans / TAKE / "002.ply"),
        (scans / TAKE / "000.ply").rename(scans / TAKE / "001.ply"),
    )
    assert api.detect(scans, project).detected == 0
    np.testing.assert_array_equal(points(project, OTHER).points[30], first)
    assert {number: one.states[30] for number, one in api.landmarks(project, TAKE).items()} == {
        1: "detected",
        2: "corrected",
    }
    np.testing.assert_array_equal(points(project, TAKE, 2).points[30], second)
    assert (points(project).states[30], project.catalogue.sequence(TAKE).apex_frame) == ("detected", 2)


def test_a_file_that_is_renamed_to_make_way_for_another_keeps_its_labels(project, scans):
    place = click_near(project, STILL)
    (scans / STILL).rename(scans / "spare"), (scans / OTHER).rename(scans / STILL)
    assert api.detect(scans, project).detected == 0
    files = {row["subject"]: row["file"] for row in api.scans(project) if row["sequence"] == "Neutral"}
    assert files == {"Demo01": "scans/spare/000.ply", "Demo02": f"scans/{STILL}/000.ply"}
    np.testing.assert_array_equal(points(project).points[30], place)


def test_a_deleted_scan_is_named_and_blocks_nothing(project, scans, tmp_path):
    click_near(project, TAKE)
    (scans / TAKE / "001.ply").unlink()
    job = Job(on_warning=(warnings := []).append)
    rows = read_rows(api.export(project, tmp_path / "out.csv", scheme="farkas", augmented=True, job=job))
    glabellas = {(row["sequence"], row["frame"]): row["state"] for row in rows if row["name"] == "glabella"}
    assert (glabellas["Surprise", "0"], glabellas["Surprise", "1"]) == ("detected", "missing")
    assert len(read_rows(api.export_descriptors(project, tmp_path / "ratios.csv", job=job))) == 3
    with Image.open(api.export_animation(project, tmp_path / "out.gif", TAKE, job=job)) as animation:
        assert animation.n_frames == 1
    assert api.identify(project, OTHER, job=job).decision == "Demo02"
    assert (len(warnings), all("001.ply" in line for line in warnings)) == (4, True)


def test_a_removed_person_stays_removed_and_leaves_no_name(project, scans, tmp_path):
    dimple = replace(
        built_in_scheme("farkas").points[0], name="dimple", definition="First placed on Demo02/Neutral, frame 0"
    )
    project.history.apply(edits.add_custom_points(project, [dimple]))
    np.savetxt(tmp_path / "Demo02 by hand.txt", points(project, OTHER).points)
    api.import_landmarks(project, tmp_path / "Demo02 by hand.txt", frame=f"{OTHER}/0")
    api.remove_subject(project, "Demo02")
    resave(scans / OTHER / "000.ply")
    assert "was removed" in api.detect(scans, project).overview[-1]
    (scans / OTHER / "000.ply").unlink()
    api.detect(renamed := scans.rename(tmp_path / "renamed"), project)
    assert (api.gallery(project), b"Demo02" in project.path.read_bytes()) == ([STILL], False)
    api.detect(renamed, project, readmit=True)
    assert api.gallery(project) == [STILL, TAKE]


def test_a_point_that_detection_moves_is_no_longer_accepted_until_that_is_undone(project, scans):
    photograph(scans / STILL / "000.ply")
    api.detect(scans, project)
    sequence = project.catalogue.sequence(STILL)
    [frame] = project.catalogue.frames(sequence)
    for point in built_in_scheme("ibug68").points:
        project.history.apply(edits.accept([frame], point, "rater", frame))
    before = points(project).points
    project.history.note(undoing_detection(project, sequence))
    api.detect(scans / STILL, project, again=True, on_photograph=True)
    moved = np.nan_to_num(apart(points(project).points, before), nan=9)
    assert 0 < (moved <= 1).sum() < 68
    assert project.sets.accepted(sequence)[frame.id] == {f"ibug68:{at}" for at in np.flatnonzero(moved <= 1)}
    project.history.undo()
    assert (len(project.sets.accepted(sequence)[frame.id]), producers(project, STILL)) == (68, ["detector"])


@pytest.mark.parametrize(("folder", "shift"), [("renamed", 0), ("scans", 15)])
def test_a_format_2_project_whose_scans_were_renamed_or_shifted_keeps_its_points(study, tmp_path, folder, shift):
    scans = shutil.copytree(study / "scans", tmp_path / folder, copy_function=shutil.copy)
    with Project(shutil.copy(FIXTURES / "format-2.facegcn", tmp_path)) as project:
        sequence = project.catalogue.sequence(STILL)
        [before], labels = project.sets.points(sequence).values(), api.gallery(project)
        resave(scans / STILL / "000.ply", lambda vertices: vertices + shift)
        assert (api.detect(scans, project).detected, api.gallery(project)) == (0, labels)
        [after] = project.sets.points(sequence).values()
        np.testing.assert_allclose(after.findings.points, before.findings.points + shift, atol=0.02)


def test_a_folder_whose_name_is_not_valid_text_opens_and_is_found_again(study, tmp_path):
    folder = shutil.copytree(study / "scans" / TAKE, tmp_path / "scans" / os.fsdecode(b"M\xfcller") / "smile")
    assert api.detect(tmp_path / "scans", tmp_path / "p.facegcn").detected == 2
    folder.rename(folder.with_name(os.fsdecode(b"l\xe4cheln")))
    assert api.detect(tmp_path / "scans", tmp_path / "p.facegcn").detected == 0
    json.dumps(api.scans(tmp_path / "p.facegcn", out=tmp_path / "scans.csv"))
    assert len(api.scans(tmp_path / "p.facegcn", apply=tmp_path / "scans.csv")) == 2
