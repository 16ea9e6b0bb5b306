from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from facegcn_gui.core.colour_scale import ColourMap
from facegcn_gui.core.geometry.alignment import Similarity
from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.landmarks.skin import Skin
from facegcn_gui.core.landmarks.template import template
from facegcn_gui.core.registration.deformation import movement_mm, stretch_percent
from facegcn_gui.core.registration.unwrapping import flat_vertices, unwrapped_mesh, unwrapped_places
from facegcn_gui.core.workflows.layers import Layer
from facegcn_gui.core.workflows.skin_layers import skin_layers

NOD = Similarity(Rotation.from_euler("xy", [15, 25], degrees=True).as_matrix(), 1.0, np.array([30.0, -10, 500]))


def skin_at(vertices):
    return Skin(vertices, np.ones(len(vertices), bool), np.zeros(len(vertices)), template().landmarks(vertices))


@pytest.fixture
def rest():
    return skin_at(template().vertices.astype(float))


@pytest.fixture
def slide(rest):
    """The left cheek's move, which is 6 mm upwards at its middle."""
    cheek = rest.vertices[template().regions["cheek_left"]].mean(0)
    nearness = np.exp(-((np.linalg.norm(rest.vertices - cheek, axis=1) / 18) ** 2))
    return np.outer(nearness / nearness.max(), [0, 6, 0])


def test_movement_is_the_skins_own_however_the_head_turns(rest, slide):
    moves = movement_mm(skin_at(NOD(rest.vertices + slide)), rest)
    np.testing.assert_allclose(moves, slide @ NOD.rotation.T, atol=0.1)


def test_stretch_is_the_change_of_area_and_unknown_where_the_skin_is_hidden(rest):
    hidden = template().regions["nose"]
    stretch = stretch_percent(replace(skin_at(NOD(1.1 * rest.vertices)), shown=~hidden), rest)
    assert np.isnan(stretch[hidden]).all()
    assert np.isfinite(stretch[~hidden]).mean() > 0.95
    assert (np.nanmin(stretch), np.nanmax(stretch)) == pytest.approx((21, 21))


def test_a_piece_of_skin_has_one_place_in_the_unwrapped_view(rest, slide):
    moved = skin_at(NOD(rest.vertices + slide))
    middles = [vertices[template().triangles].mean(1) for vertices in (moved.vertices, flat_vertices())]
    np.testing.assert_allclose(unwrapped_places(middles[0], moved), middles[1], atol=0.02)
    assert np.isnan(
        unwrapped_places(np.array([moved.landmarks[30] + 20 * NOD.rotation[:, 2], [np.nan] * 3]), moved)
    ).all()
    assert unwrapped_mesh(Mesh(moved.vertices + 900, template().triangles), moved).triangles.size == 0


def test_maps_and_arrows_show_the_cheek_that_slides_in_the_unit_of_the_scan(rest, slide):
    moved, layers = skin_at(rest.vertices + slide), frozenset({Layer.DEFORMATION, Layer.ARROWS})
    made = skin_layers(layers, moved, rest, moved.surface.mesh, moved.landmarks, (0.5, "file units"))
    assert (made.colour_map.values.max(), made.colour_map.limit) == pytest.approx((3, 5), abs=0.05)
    assert made.colour_map.unit == "file units"
    assert (made.arrows[:, :, 0] > 0).all()
    assert (made.arrows[:, 1] - made.arrows[:, 0])[:, 1].max() == pytest.approx(6, abs=0.5)


def test_zero_stays_white_when_the_limits_of_a_signed_map_are_uneven():
    signed = ColourMap("", "mm", np.eye(3), np.array([[0, 1, 2]]), np.zeros(3), 3, signed=True)
    assert signed.shares(np.array([-5, -1, 0, 2, 4]), (-1, 4)).tolist() == [0, 0, 0.5, 0.75, 1]
