import numpy as np
import pytest
from planted import plant_failure, plant_points
from scipy.spatial import Delaunay

from facegcn_gui import api
from facegcn_gui.core.detection.mouth_corners import grooves_beyond_corners_mm
from facegcn_gui.core.geometry.alignment import UNMOVED
from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.io.layouts.recordings import Recording
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.core.landmarks.face_model import face_model, in_head_frame
from facegcn_gui.core.landmarks.points import Findings
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.adding import add_recordings
from facegcn_gui.core.project.annotations import SequenceAnnotations
from facegcn_gui.core.project.project import Project
from facegcn_gui.core.project.records import KnownSurface
from facegcn_gui.core.workflows.review import DOUBTFUL_MM, flag_lines, review_sequence
from facegcn_gui.core.workflows.review_inputs import project_peers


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


def test_a_point_that_is_wrong_throughout_is_one_flag_and_its_neighbours_are_not_blamed(invented):
    invented.detected[:, 51] += (5, 0, 0)
    invented.store()
    assert queue(invented) == [(51, "0-59", "shape")]


def test_a_slip_of_the_hand_is_flagged_on_every_frame_that_it_was_carried_to(invented):
    invented.store()
    invented.correct(0, 39, (0, 9, 0))
    assert queue(invented) == [(39, "0-59", "shape")]
    invented.correct(0, 39, (0, 2, 0))
    assert queue(invented) == []


def test_an_eye_on_a_patch_is_flagged_though_the_detector_is_sure_and_the_other_eye_is_not(invented):
    invented.detected[:, ibug.LEFT_EYE] += (0, 0, 12)
    invented.store()
    assert sorted(queue(invented)) == [(index, "0-59", "feature") for index in ibug.LEFT_EYE]


def test_fast_motion_is_no_fault_even_on_the_last_frame(invented, tmp_path):
    rest, apex = in_head_frame(invented.truth[[0, 28]])[0]
    assert np.linalg.norm(apex - rest, axis=1).max() > 12
    strengths = np.array([0, 0, 0, 0.33, 0.67, 1, 0.67, 0.33, 0, 0, 0, 0, 0, 0.7])[:, None, None]
    assert listed(study(tmp_path, [rest + strengths * (apex - rest)])) == []


def test_a_frame_out_of_order_is_one_entry_and_splits_no_other(invented):
    invented.detected[:, 33] += (6, 0, 0)
    invented.detected[2] = invented.detected[28]
    invented.store()
    assert queue(invented) == [(None, "2", "out-of-step"), (33, "0-59", "shape")]
    entry = api.review(invented.project)[0]
    invented.project.history.apply(edits.accept(entry.frames, entry.point, "rater", entry.frame))
    assert queue(invented) == [(33, "0-59", "shape")]


def test_a_poor_spell_in_a_take_is_one_entry(invented):
    invented.expected[[30, 31, 33, 34]] = 1.9
    invented.store()
    assert queue(invented) == [(None, "30-34", "poor-scan")]


def stills(count, noise_mm=0.2):
    return face_model().template + np.random.default_rng(1).normal(0, noise_mm, (count, 1, ibug.COUNT, 3))


def study(folder, takes, errors=0.8, people=None):
    """A project with one sequence for each of `takes` (frames, 68, 3). `errors` is broadcast to (takes, 68)."""
    project, errors = (
        Project(folder / "study.facegcn", create=True, in_memory=True),
        np.broadcast_to(errors, (len(takes), 68)),
    )
    recordings = [
        Recording(
            f"P{at % (people or len(takes))}",
            "",
            f"{at}",
            {n: folder / f"{at}-{n}.obj" for n in range(len(take))},
            folder / f"{at}-*",
        )
        for at, take in enumerate(takes)
    ]
    add_recordings(project, recordings, confirmed=True)
    for sequence in project.catalogue.sequences():
        at = int(sequence.name)
        for frame, points in zip(project.catalogue.frames(sequence), takes[at], strict=True):
            plant_points(project, frame, Findings(points, errors[at], np.zeros(68), np.zeros(68, bool)))
    return project


def listed(project):
    return sorted((int(one.sequence.name), one.point.ibug, one.code) for one in api.review(project) if one.is_flag)


def test_a_noisy_scan_is_judged_by_its_own_noise(tmp_path):
    faces = stills(3, noise_mm=1.2)
    faces[1, 0, 39] += (0, 12, 0)
    assert listed(study(tmp_path, faces, errors=2.0)) == [(1, 39, "shape")]


def test_a_corner_inside_the_mouth_is_found_by_the_groove_beyond_it(tmp_path):
    [[face]] = stills(1, noise_mm=0)
    x, y = np.meshgrid(np.arange(-60.0, 61), np.arange(-30.0, 31) + face[48, 1].round())
    # The groove ends at the right corner, and goes on for 8 mm beyond the left.
    is_mouth = (abs(y - face[48, 1]) < 2) & (face[48, 0] < x) & (x < face[54, 0] + 8)
    vertices = np.column_stack([x.ravel(), y.ravel(), (face[48, 2] + 0.3 * (y - face[48, 1]) - 6 * is_mouth).ravel()])
    triangles = Delaunay(vertices[:, :2]).simplices.astype(np.int32)
    with_hole = Mesh(vertices, triangles[~is_mouth.ravel()[triangles].any(1)])
    assert grooves_beyond_corners_mm(with_hole, face, UNMOVED) == pytest.approx((0, 10), abs=0.1)
    grooves = grooves_beyond_corners_mm(Mesh(vertices, triangles), face, UNMOVED)
    assert grooves == pytest.approx((0, 6), abs=0.1)

    project = study(tmp_path, [[face]])
    [frame] = project.catalogue.frames()
    project.history.write([project.scans.noting_surface(frame, KnownSurface(vertices[:9], grooves_mm=grooves))])
    assert listed(project) == [(0, 54, "mouth")]
    corner = project.settings.scheme("ibug68").points[54]
    project.history.apply(edits.move_point(frame, corner, face[54] + (3, 0, 0), "rater"))
    assert listed(project) == []


def test_a_doubtful_face_is_one_flag_and_detection_says_so(tmp_path):
    faces = stills(1)
    faces[0, 0, [19, 30, 48]] += 9
    project = study(tmp_path, faces, errors=DOUBTFUL_MM)
    assert [(one.code, one.is_flag, one.as_json()["index"]) for one in api.review(project)] == [
        ("poor-scan", True, None)
    ]
    [line] = flag_lines(project, project.catalogue.sequences())
    assert "unsure of the whole face" in line


def test_a_scan_much_poorer_than_the_projects_others_is_one_flag(tmp_path):
    assert listed(study(tmp_path, stills(8), errors=np.c_[[1.9] + [1.0] * 7])) == [(0, None, "poor-scan")]
    assert listed(study(tmp_path, stills(8), errors=1.9)) == []


def test_a_still_lists_three_points_at_a_time_and_says_how_many_there_are(tmp_path):
    faces = stills(1)
    faces[0, 0, ibug.RIGHT_EYE] += (0, 0, 12)
    project, seen = study(tmp_path, faces), []
    assert all("one of 6 flagged points" in entry.reason for entry in api.review(project))
    for _ in range(2):
        entries = api.review(project)
        assert len(entries) == 3
        for entry in entries:
            seen.append(entry.point.ibug)
            project.history.apply(edits.accept(entry.frames, entry.point, "rater", entry.frame))
    assert sorted(seen) == list(ibug.RIGHT_EYE)


@pytest.mark.parametrize(("hard_on", "people", "flags"), [(1, 8, 1), (8, 8, 0), (8, 2, 8)])
def test_a_point_that_is_hard_on_many_people_is_no_news(tmp_path, hard_on, people, flags):
    errors = np.ones((8, 68))
    errors[:hard_on, 57] = 2.4
    project = study(tmp_path, stills(8), errors, people)
    assert listed(project) == [(at, 57, "unsure") for at in range(flags)]
    alone = SequenceAnnotations(project, project.catalogue.sequences()[0])
    assert review_sequence(alone, project_peers(project)) == api.review(project)[: min(flags, 1)]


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
