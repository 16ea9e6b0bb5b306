"""Each fault is planted in the study, must be named first, and must be gone once its mend is applied."""

import re
from dataclasses import replace

import numpy as np
import pytest
import trimesh

from facegcn_gui import api
from facegcn_gui.core.diagnosis.explain import explain
from facegcn_gui.core.diagnosis.rerun import Case
from facegcn_gui.core.io.layouts.grouping import find_scans
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.matching.ignoring import ignoring
from facegcn_gui.core.matching.methods.registry import Method
from facegcn_gui.core.matching.sampling import FrameSelection
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.adding import add_recordings
from facegcn_gui.core.project.records import DETECTED
from facegcn_gui.demo import cohort
from facegcn_gui.demo.planting import plant_failure

PROBE = "Demo02/Happy"


def rescanned(project, folder, change, label=PROBE, subject="Demo02"):
    """Adds a changed copy of a sequence, and takes the original out of the gallery."""
    (folder := folder / subject / "Again").mkdir(parents=True)
    for number, frame in enumerate(project.catalogue.frames(project.catalogue.sequence(label))):
        mesh = read_scan(frame.path)
        mesh = change(
            replace(mesh, colours=mesh.vertex_colours(), texture=None), api.landmarks(project, label)[number].points
        )
        trimesh.Trimesh(mesh.vertices, mesh.triangles, vertex_colors=mesh.colours, process=False).export(
            folder / f"{number:03d}.ply"
        )
    api.gallery(project, remove=[label] * label.startswith(subject))
    [frame, *_] = add_recordings(project, find_scans(folder).recordings, confirmed=True)
    return project.catalogue.sequence(frame.sequence_id).label


def misplace(project, label, index, by, reach=(0, 99)):
    frame = project.catalogue.frames(project.catalogue.sequence(label))[reach[0]]
    place = api.landmarks(project, label)[frame.number].points[index] + by
    project.history.apply(edits.move_point(frame, project.sets.scheme(DETECTED).points[index], place, "rater", reach))


def mended(project, probe, code, method="best"):
    first = api.explain(project, probe, method).causes[0]
    assert first.code == code, first.text
    project.history.apply(first.mend.edit())
    after = api.explain(
        project, project.catalogue.sequence(first.sequence.id).label if code == "wrong-label" else probe, method
    )
    assert code not in [cause.code for cause in after.causes]
    assert after.rerun.rank == 1
    return first


@pytest.mark.parametrize("method", ["best", "surface", "pls"])
def test_a_clean_match_is_accused_of_nothing(project, method):
    found = api.explain(project, PROBE, method).as_json()
    assert (found["causes"], found["rank"]) == ([], 1)
    assert "Nothing in the data stands out" in found["summary"]
    scores = {one["subject"]: one["score"] for one in found["candidates"]}
    assert found["margin"] == pytest.approx(scores[found["compared"][0]] - scores["Demo02"], rel=1e-4)


def test_a_clear_match_is_not_troubled_by_a_fault_of_the_runner_up(project):
    rival = api.explain(project, PROBE).rerun.pair[0]
    misplace(project, f"{rival}/Happy", 39, np.array([0, 15, 0]))
    assert api.explain(project, f"{rival}/Surprise").causes[0].code == "misplaced-landmark"
    found = api.explain(project, PROBE)
    assert (found.rerun.pair[0], found.causes) == (rival, [])


def test_a_misplaced_landmark_is_named_with_its_frames(project):
    misplace(project, "Demo01/Happy", 39, [-5, -5, 0], reach=(3, 8))
    cause = mended(project, "Demo01/Happy", "misplaced-landmark", "pls")
    assert (cause.landmarks, cause.frames) == ((39,), (3, 4, 5, 6, 7, 8))
    assert re.match(r"The right .* of Demo01/Happy is [678] mm from where the scan .* in frames 3-8\.", cause.text)
    assert project.sets.corrections(project.catalogue.sequence("Demo01/Happy")) == {}


def test_mouth_corners_that_a_person_drew_out_are_left_alone(project):
    for index, outwards in ((48, -8), (54, 8)):
        misplace(project, PROBE, index, [outwards, 0, -3])
    assert api.explain(project, PROBE).causes == []


@pytest.mark.parametrize("method", ["best", "surface", "pls"])
def test_what_decided_is_tested_by_matching_without_it(project, method):
    before = api.explain(project, PROBE, method)
    [part] = before.decided.parts
    project.history.apply(ignoring([project.catalogue.sequence(PROBE)], [part]))
    after = api.explain(project, PROBE, method)
    assert after.rerun.rank == before.decided.rank_without
    assert after.rerun.own_score != before.rerun.own_score and part not in after.decided.parts
    project.history.undo()
    assert api.explain(project, PROBE, method).rerun.match == before.rerun.match


def unsure(project, probe):
    """Explains a match against a threshold that no scan reaches, so that it fails."""
    return explain(project, Case(Method(), FrameSelection(project.catalogue.sequence(probe).id), false_accepts=1e-30))


def test_a_cropped_edge_explains_a_failure_but_is_no_fault(project, tmp_path):
    def cropped(mesh, points):
        return replace(mesh, triangles=mesh.triangles[(mesh.vertices[:, 1] > points[57, 1] - 3)[mesh.triangles].all(1)])

    probe = rescanned(project, tmp_path, cropped, "Demo02/Neutral")
    cause = unsure(project, probe).causes[0]
    assert (cause.code, cause.is_data_fault, "chin" in cause.text) == ("cropped-edge", False, True)
    assert api.explain(project, probe).causes == []


def test_a_poor_scan(project, tmp_path):
    def noisy(mesh, _):
        coarse = mesh.coarsened(3.0)
        return replace(
            coarse, vertices=coarse.vertices + np.random.default_rng(0).normal(0, 0.8, coarse.vertices.shape)
        )

    causes = unsure(project, rescanned(project, tmp_path, noisy, "Demo02/Neutral")).causes
    assert [(cause.code, "a depth camera's noise" in cause.text) for cause in causes] == [("poor-scan", True)]


def test_a_turned_head(project, tmp_path):
    def from_the_left(mesh, _):
        a, b, c = mesh.vertices[mesh.triangles].transpose(1, 0, 2)
        normals = np.cross(b - a, c - a)
        return replace(mesh, triangles=mesh.triangles[normals @ [0.64, 0, 0.77] * np.sign(normals[:, 2].sum()) > 0])

    causes = unsure(project, rescanned(project, tmp_path, from_the_left, "Demo02/Neutral")).causes
    [text] = [cause.text for cause in causes if cause.code == "turned-head"]
    assert re.search(r"turned about [345]\d° to the subject's right", text)


def test_a_fault_in_the_gallery_is_found_though_the_match_survives(project):
    misplace(project, "Demo02/Neutral", 54, [0, 8, 0])
    cause = mended(project, PROBE, "misplaced-landmark")
    assert (cause.sequence.label, cause.landmarks) == ("Demo02/Neutral", (54,))


def test_a_wrong_label_says_what_the_mend_would_do_without_doing_it(project):
    project.history.apply(edits.relabel(project, project.catalogue.sequence(PROBE), subject="Demo03", name="Other"))
    assert api.explain(project, "Demo03/Other").causes[0].text.endswith("Relabelled, Demo02 ranks first.")
    assert mended(project, "Demo03/Other", "wrong-label").mend.title == "Relabel as Demo02"


def test_a_wrong_scale(project, tmp_path):
    probe = rescanned(project, tmp_path, lambda mesh, _: mesh.scaled(0.85))
    assert "0.85 times" in mended(project, probe, "wrong-scale", "surface").text


def test_a_wrong_unit(project):
    project.history.apply(edits.set_unit(project.catalogue.sequence(PROBE), "cm"))
    assert mended(project, PROBE, "wrong-scale").mend.title == "Set the unit to mm"


def test_missing_surface(project, tmp_path):
    def holed(mesh, points):
        kept = np.linalg.norm(mesh.vertices - points[[41, 48]].mean(0), axis=1) > (22 if next(frames) else 0)
        return replace(mesh, triangles=mesh.triangles[kept[mesh.triangles].all(1)])

    frames = iter([False, True, True])
    cause = mended(project, rescanned(project, tmp_path, holed), "missing-surface")
    assert (cause.frames, "right cheek" in cause.text) == ((1, 2), True)


def test_lighting(project, tmp_path):
    probe = rescanned(project, tmp_path, lambda mesh, _: replace(mesh, colours=mesh.colours // 3))
    assert "darker" in mended(project, probe, "lighting").text


def test_a_mirror_image(project, tmp_path):
    """The demo's heads are nearly symmetrical, so this one is first given a real face's lopsidedness."""

    def lopsided(mesh, points):
        nearness = np.exp(-((mesh.vertices[:, None] - points[[19, 31, 46, 4]]) ** 2).sum(2) / 500)
        return replace(
            mesh, vertices=mesh.vertices + nearness @ np.array([[0, 0, 3], [2, 0, 2], [0, 0, 3], [-3, 0, 2]])
        )

    labels = [
        rescanned(project, tmp_path / name, lopsided, f"Demo02/{name}", "Odd") for name in ("Neutral", "Surprise")
    ]
    api.remove_subject(project, "Demo02")
    probe = rescanned(
        project, tmp_path, lambda mesh, _: replace(mesh, vertices=mesh.vertices * [-1, 1, 1]), labels[1], "Odd"
    )
    assert mended(project, probe, "mirrored").sequence.label == probe


def test_a_bad_neutral(project):
    project.history.apply(
        edits.set_moment(project.catalogue.frames(project.catalogue.sequence("Demo02/Surprise"))[1], "neutral", True)
    )
    assert mended(project, PROBE, "bad-neutral", "pls").mend.title == "Make frame 0 neutral"


def test_someone_who_is_not_enrolled(project):
    api.gallery(project, remove=["Demo02"])
    assert mended(project, PROBE, "not-enrolled").mend.title == "Enrol Demo02"


def test_a_twin_is_a_look_alike_and_not_a_wrong_label(project, tmp_path):
    for expression in ("Angry", "Sad"):
        cohort.write_sequence(take := cohort.SyntheticSequence(tmp_path, 1, expression, 2))
        add_recordings(project, [replace(take.recording, subject="Twin")], confirmed=True)
    assert [cause.code for cause in api.explain(project, PROBE).causes] == ["look-alike"]


def test_an_extreme_expression(project, tmp_path, monkeypatch):
    monkeypatch.setitem(
        cohort.EXPRESSIONS, "Fear", {"jawOpen": 1.1, "mouthStretch": 1.2, "browInnerUp": 1.3, "mouthSmile": 1}
    )
    cohort.write_sequence(take := cohort.SyntheticSequence(tmp_path, 1, "Fear", 2))
    add_recordings(project, [take.recording], confirmed=True)
    assert mended(project, "Demo02/Fear", "extreme-expression").frames == (1,)


def test_a_failure_of_imported_scores_is_checked_and_put_to_the_other_matchers(project, tmp_path):
    labels = [one.label for one in project.catalogue.sequences()]
    people = [2 if label == "Demo02/Surprise" else int(label[5]) - 1 for label in labels]
    np.savez(tmp_path / "own.npz", embeddings=np.eye(3)[people] + np.eye(3)[0] / 9, names=labels)
    evaluation = api.evaluate(project, embeddings=tmp_path / "own.npz")
    found = api.explain(project, "Demo02/Surprise", evaluation=evaluation)
    assert (found.rerun.pair, found.evidence, found.causes) == (("Demo03", "Demo02"), None, [])
    assert "Best: Demo02 ranks first." in found.lines()
    assert "Imported scores, against 3 people" in api.report(project, found, tmp_path / "case.html").read_text()


def test_reports_escape_names_and_can_hide_them_and_the_faces(project, tmp_path):
    nasty = "<script>$x^{$&"
    for sequence in project.catalogue.named(["Demo02"]):
        project.history.apply(edits.relabel(project, sequence, subject=nasty))
    project.history.apply(
        edits.relabel(project, project.catalogue.sequence(f"{nasty}/Surprise"), subject="Demo03", name="Secret")
    )
    for result in (api.explain(project, "Demo03/Secret"), api.evaluate(project)):
        plain = api.report(project, result, tmp_path / "plain.html").read_text()
        hidden = api.report(project, result, tmp_path / "hidden.html", pseudonyms=True, faces=False).read_text()
        assert "Demo03/Secret looks like &lt;script&gt;" in plain
        assert "<script" not in plain and "<figure>" in plain and not re.search(r'(src|href)="(?!data:)', plain)
        assert re.search(r"Person \d/sequence \d looks like Person \d", hidden)
        assert not re.search(
            f"Demo0|script|(?i:secret)|<figure>|{project.path.stem}", re.sub('"data:[^"]*"', "", hidden)
        )


def test_the_demos_planted_failure_fails_is_diagnosed_and_is_mended(project, tmp_path):
    cohort.write_sequence(
        take := cohort.SyntheticSequence(tmp_path, cohort.PLANTED_PERSON, cohort.PLANTED, cohort.FRAMES)
    )
    api.detect(tmp_path / "Demo02", project)
    plant_failure(project)
    probe = f"Demo02/{take.expression}"
    assert api.identify(project, probe, "pls").decision != "Demo02"
    found = api.explain(project, probe, "pls")
    assert re.match(r"The choice of Demo0. rests on the ratio .*, Demo02 ranks first\.", found.decided.text)
    assert [(one.method, one.rank) for one in found.opinions] == [("best", 1), ("surface", 1), ("facegcn", None)]
    project.history.apply(found.decided.mend.edit())
    assert api.identify(project, probe, "pls").decision == "Demo02"
    project.history.undo()
    assert mended(project, probe, "misplaced-landmark", "pls").text.endswith("Moved back, Demo02 ranks first.")
