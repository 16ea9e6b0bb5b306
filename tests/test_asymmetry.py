from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from shapes import apart

from facegcn_gui.core.geometry.alignment import Similarity
from facegcn_gui.core.geometry.normals import vertex_normals
from facegcn_gui.core.landmarks.skin import Skin
from facegcn_gui.core.landmarks.template import template
from facegcn_gui.core.registration.asymmetry import (
    movement_asymmetry_mm,
    regional_excess,
    regional_size,
    shape_asymmetry_mm,
)
from facegcn_gui.core.registration.head_frame import head_frame
from facegcn_gui.core.registration.head_motion import steadied

LEFT_CHEEK = (42, -20, 5)


def posed(vertices, seed):
    rng = np.random.default_rng(seed)
    pose = Similarity(Rotation.random(random_state=rng).as_matrix(), 1.0, rng.normal(0, 200, 3))
    count = len(vertices)
    return Skin(pose(vertices), np.ones(count, bool), np.zeros(count), pose(template().landmarks(vertices)))


def patch(centre, radius):
    """From 1 at the centre to 0 at that distance, as (vertices, 1)."""
    return np.cos(np.pi / 2 * (apart(template().vertices, centre) / radius).clip(0, 1))[:, None] ** 2


@pytest.fixture
def face():
    """Symmetric, and of another shape than the template."""
    return template().vertices * [0.9, 1.05, 1.1]


def test_a_symmetric_face_has_no_asymmetry_in_any_pose_though_the_template_has_slipped_on_it(face):
    slipped = replace(skin := posed(face, 0), vertices=skin.surface.closest(skin.vertices + 0.6)[0])
    assert regional_size(shape_asymmetry_mm(skin, skin), "face") < 0.001
    assert regional_size(shape_asymmetry_mm(slipped, slipped), "face") < 0.15


def test_a_palsy_does_not_pull_the_midsagittal_plane_aside(face):
    drooping = face + patch(LEFT_CHEEK, 55) * [-4, -5, 2] + patch((30, 50, 10), 25) * [0, -3, 0]
    healthy, palsied = posed(face, 1), posed(drooping, 2)
    chin = face[:, 1].argmin()
    assert abs(head_frame(healthy)(healthy.vertices)[template().mirror == range(len(face)), 0]).max() < 0.01
    assert apart(*(head_frame(one)(one.vertices[chin]) for one in (healthy, palsied))) < 1


def test_a_swelling_shows_on_its_own_side_and_in_its_own_region(face):
    bump = 3 * patch(LEFT_CHEEK, 25)
    skin = posed(face + bump * vertex_normals(face, template().triangles), 3)
    values, top = shape_asymmetry_mm(skin, skin), bump.argmax()
    assert values[[top, template().mirror[top]]] == pytest.approx([3, -3], abs=0.2)
    assert regional_size(values, "cheek") > 10 * regional_size(values, "forehead")
    cropped = replace(skin, shown=template().vertices[:, 1] > -45)
    assert np.isnan(regional_size(shape_asymmetry_mm(cropped, cropped), "chin"))


def test_head_motion_is_cancelled_while_the_brows_and_one_cheek_move(face):
    moves = patch((0, 55, 15), 45) * [0, 6, 0] + patch(LEFT_CHEEK, 45) * [5, 7, -2]
    rest, moved = posed(face, 4), posed(face + moves, 5)
    measured = apart(steadied(moved, rest)(moved.vertices), rest.vertices)
    assert abs(measured - apart(moves, 0)).max() < 0.1
    values = movement_asymmetry_mm(moved, rest)
    assert regional_excess(values, "cheek") > 2
    assert abs(regional_excess(values, "forehead")) < 0.05
