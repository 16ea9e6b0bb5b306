import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from facegcn_gui.core.detection.face_difference import describe_face, point_differences
from facegcn_gui.core.detection.same_face import face_groups, is_one_take, people_in_stills
from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.landmarks.face_model import face_model, rigid_head_pose
from facegcn_gui.demo.cohort import BETWEEN_PEOPLE, EXPRESSIONS
from facegcn_gui.demo.heads import makehuman

with_and_without_descriptions = pytest.mark.parametrize("described", [True, False])


@cache
def frame(person, expression="Neutral", turn=0.0, shift=0.0, noise_mm=0.0):
    """A synthetic head's points, as a detector might find them, and its description."""
    model, rng = makehuman(), np.random.default_rng([person, len(expression), int(turn), int(shift)])
    face = model.mean + BETWEEN_PEOPLE * (model.person(np.random.default_rng(person)) - model.mean)
    face = face + model.movement(model.strengths(EXPRESSIONS[expression]))
    face = Rotation.from_euler("y", turn, degrees=True).apply(face) + np.array([shift, 0, 0])
    points = face[model.ibug68] + rng.normal(0, 0.3, (68, 3))
    points[[0, 16, 62]] = np.nan
    face[:, 2] += rng.normal(0, noise_mm, len(face))
    return points, describe_face(Mesh(face.astype("f4"), model.triangles), points)


def take(person=0, **options):
    return [frame(person, name, 3.0 * step, **options) for step, name in enumerate(EXPRESSIONS)]


def columns(frames, described=True):
    return np.array([points for points, _ in frames]), [one if described else None for _, one in frames]


def confirmed(frames, described=True, numbers=None):
    return is_one_take(*columns(frames, described), numbers or range(len(frames)))


def test_a_description_is_small_and_the_same_in_any_pose_and_unit():
    model, turn = makehuman(), Rotation.random(random_state=1)
    upright, moved = (
        describe_face(Mesh(face.astype("f4"), model.triangles), face[model.ibug68])
        for face in (model.mean, turn.apply(model.mean + 300) / 1000)
    )
    assert upright.dtype == np.float16
    assert upright.nbytes <= 600
    np.testing.assert_allclose(moved, upright, atol=0.05)


@with_and_without_descriptions
def test_big_steps_of_expression_stay_one_take(described):
    assert confirmed(take(), described)
    assert confirmed([frame(1), frame(1, "Surprise")], described)
    assert not face_groups(*columns(take(), described)).any()


def test_noise_neither_splits_a_take_nor_hides_an_intruder():
    frames = [*take(noise_mm=1.0), frame(3, noise_mm=1.0)]
    assert face_groups(*columns(frames)).tolist() == [0] * 8 + [1]


@with_and_without_descriptions
def test_frames_of_others_are_grouped_by_person_and_the_take_survives(described):
    own = take()
    frames = [frame(2), *own[:3], frame(1), *own[3:6], frame(1, "Happy"), *own[6:]]
    assert face_groups(*columns(frames, described)).tolist() == [2, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0]
    assert confirmed(frames, described)


@with_and_without_descriptions
@pytest.mark.parametrize("count", [2, 3, 20])
def test_aligned_patients_of_one_topology_are_not_a_take(described, count):
    patients = [(rigid_head_pose(points)(points), one) for points, one in map(frame, range(count))]
    assert not confirmed(patients, described)
    assert face_groups(*columns(patients, described)).tolist() == list(range(count))


@pytest.mark.parametrize("other", [{"turn": 30.0}, {"shift": 40.0}])
def test_stills_of_one_person_in_unrelated_poses_are_one_face_but_not_a_take(other):
    stills = [frame(0), frame(0, **other)]
    assert not face_groups(*columns(stills)).any()
    assert not confirmed(stills)


def test_noisy_stills_that_only_look_alike_are_one_person_only_if_their_path_says_so():
    alike = columns([frame(0, noise_mm=3.0), frame(3, turn=30.0, noise_mm=3.0)])
    assert [people_in_stills(*alike, named=named).tolist() for named in (True, False)] == [[0, 0], [0, 1]]
    assert people_in_stills(*columns([frame(0), frame(0, turn=30.0)]), named=False).tolist() == [0, 0]


def test_motion_is_judged_only_within_the_pairs_of_a_sample():
    sample = [frame(0), frame(0, turn=3.0), frame(0, turn=30.0), frame(0, turn=33.0)]
    assert confirmed(sample, numbers=[0, 1, 50, 51])
    assert not confirmed(sample, numbers=[0, 1, 2, 3])


def test_a_frame_in_another_unit_stays_in_its_take():
    frames = take(shift=200.0)
    frames[3] = (frames[3][0] / 10, frames[3][1])
    assert confirmed(frames)


def test_frames_without_points_or_descriptions_are_borne():
    nothing = (np.full((68, 3), np.nan), None)
    frames = [nothing, frame(0), (frame(0, "Happy")[0], None), nothing, frame(0, "Sad"), (frame(1)[0], None)]
    assert face_groups(*columns(frames)).tolist() == [0, 0, 0, 0, 0, 1]
    assert not confirmed([nothing, frame(0)])
    assert face_groups(np.empty((0, 68, 3)), []).tolist() == []


def test_the_window_can_compare_faces_without_loading_the_networks():
    code = "import sys, facegcn_gui.core.detection.same_face; print({'torch', 'mediapipe'} & set(sys.modules))"
    result = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, cwd=Path(__file__).parent.parent
    )
    assert result.stdout == "set()\n"


def test_one_misplaced_point_never_makes_another_person():
    face = face_model().template
    moved = face + 9 * np.eye(3 * len(face)).reshape(-1, *face.shape)
    assert point_differences(moved, face[None], allow_noise=np.zeros(len(moved), bool)).max() < 1
