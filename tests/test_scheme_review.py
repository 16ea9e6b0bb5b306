import numpy as np
import pytest
from PIL import Image
from stills import keep_only_stills

from facegcn_gui import api
from facegcn_gui.cli.main import main
from facegcn_gui.core.landmarks.review import Reason
from facegcn_gui.core.landmarks.schemes import built_in_scheme
from facegcn_gui.core.landmarks.shape_outliers import UsualShape, shape_distance_mm, swapped_pairs
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.records import DETECTED
from facegcn_gui.core.workflows.checking import checked_shares, sign_off
from facegcn_gui.core.workflows.contact_sheet import TILE_PIXELS

FARKAS = built_in_scheme("farkas")
STILL = "Demo02/Neutral"


@pytest.fixture
def project_path(project_path):
    return keep_only_stills(project_path)


def move(project, point, place):
    [frame] = project.catalogue.frames(project.catalogue.sequence(STILL))
    project.history.apply(edits.move_point(frame, point, place, "rater"))


def test_a_projects_own_convention_is_usual_and_a_distorted_shape_is_not():
    rng, average = np.random.default_rng(0), FARKAS.average
    shapes = average + np.array([4, 0, 0]) + rng.normal(0, 1, (30, *average.shape))
    shapes[:28, 0] = np.nan
    is_loose = np.arange(len(average)) == 0
    usual = UsualShape.of([*map(str, range(30))], shapes, 0 * shapes + average, is_loose)
    assert np.isnan(usual.offsets_mm[0]).all()
    assert usual.mostly_found.tolist() == (~is_loose).tolist()
    assert abs(usual.offsets_mm[1:] - (4, 0, 0)).max() < 1
    assert max(shape_distance_mm(shape, usual.average_mm) for shape in shapes) < usual.shape_limit_mm
    assert shape_distance_mm(shapes[0] * 2, usual.average_mm) < usual.shape_limit_mm
    assert shape_distance_mm(shapes[0] * (1.2, 1, 1), usual.average_mm) > usual.shape_limit_mm


def test_only_points_that_have_changed_places_are_called_swapped():
    expected = FARKAS.average
    left, right = FARKAS.index_of["exocanthion_left"], FARKAS.index_of["exocanthion_right"]
    points = expected + np.array([4, 0, 0])
    assert swapped_pairs(points, expected) == []
    points[left] = expected[right]
    assert swapped_pairs(points, expected) == []
    points[right] = expected[left]
    assert swapped_pairs(points, expected) == [tuple(sorted((left, right)))]


@pytest.mark.parametrize(("scheme", "pair"), [("ibug68", "mouth_corner"), ("farkas", "alare")])
def test_a_swap_is_one_entry_at_the_head_of_the_queue(project, scheme, pair):
    own, places = built_in_scheme(scheme), api.landmarks(project, STILL, scheme=scheme)[0].points
    first, second = sorted(own.find(f"{side} {pair}") for side in ("left", "right"))
    move(project, own.points[first], places[second])
    move(project, own.points[second], places[first])
    entries = [one for one in api.review(project, scheme=scheme) if one.sequence.label == STILL and one.is_about_point]
    assert (entries[0].code, entries[0].point, entries[0].swapped_with) == (
        Reason.SWAPPED,
        own.points[first],
        own.points[second],
    )
    assert not {own.points[first], own.points[second]} & {one.point for one in entries[1:]}
    assert all(one.point in own.points for one in entries)


def test_a_stray_point_of_another_scheme_is_listed_until_its_scan_is_signed_off(project):
    index, sequence = FARKAS.index_of["glabella"], project.catalogue.sequence(STILL)
    move(
        project,
        FARKAS.points[index],
        api.landmarks(project, STILL, scheme="farkas")[0].points[index] + np.array([20, 0, 0]),
    )
    entry = api.review(project, scheme="farkas")[0]
    assert (entry.point.name, entry.code, entry.is_flag) == ("glabella", Reason.SHAPE, True)
    assert checked_shares(project, [sequence.id], DETECTED, FARKAS) == {sequence.id: 1 / len(FARKAS.points)}
    project.history.apply(sign_off(project, sequence, DETECTED, FARKAS, "rater"))
    assert STILL not in {one.sequence.label for one in api.review(project, scheme="farkas")}
    assert checked_shares(project, [sequence.id], DETECTED, FARKAS) == {sequence.id: 1}
    assert checked_shares(project, [sequence.id], DETECTED, built_in_scheme("ibug68"))[sequence.id] < 0.5


def test_the_command_line_draws_one_close_up_for_each_scan(project_path, tmp_path, capsys):
    assert main(["sheet", str(project_path), "--point", "nose tip", "-o", str(tmp_path / "sheet.png")]) == 0
    sheet = np.asarray(Image.open(tmp_path / "sheet.png"))
    middles = sheet[TILE_PIXELS // 2, TILE_PIXELS // 2 :: TILE_PIXELS + 2]
    assert middles.tolist() == [[0xF0, 0xE4, 0x42]] * 3
    assert main(["sheet", str(project_path), "--point", "elbow", "-o", str(tmp_path / "sheet.png")]) != 0
    assert "no point 'elbow'" in capsys.readouterr().err
