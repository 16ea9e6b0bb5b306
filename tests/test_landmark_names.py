import json
from dataclasses import replace

import pytest

from facegcn_gui.core.landmarks import ibug
from facegcn_gui.core.landmarks.schemes import BUILT_IN, Point, Scheme, built_in_scheme, scheme_from_json


@pytest.mark.parametrize(
    ("scheme", "name", "spellings"),
    [
        ("farkas", "exocanthion_right", ["ex_R", "exR", "R-ex", "Ex (r)", "EXR", "rEx", "Right Exocanthion", "ex.rt"]),
        ("farkas", "alare_left", ["al_L", "alL", "all", "L al", "AlareLeft", "alareleft", "al sin"]),
        ("farkas", "labiale_superius", ["ls", "LS", "Ls'", "Labrale superius", "LabialeSuperius"]),
        ("farkas", "sublabiale", ["sl", "SL"]),
        ("farkas", "gnathion", ["gn", "Gn\N{PRIME}", "Menton"]),
        ("ibug68", "left_eye_outer_corner", ["Outer left eye corner", "outer corner of the left eye", "eye_outer_L"]),
        ("ibug68", "right_brow_inner", ["Inner right eyebrow"]),
        ("ibug68", "nose_tip", ["nosetip", "Tip of nose", " Nose Tip "]),
        ("ibug68", "lower_lip_left_inner", ["Lower lip left inner"]),
        ("ibug68", "inner_lower_lip_left", ["Inner lower lip left"]),
    ],
)
def test_usual_spellings_find_the_point(scheme, name, spellings):
    scheme = built_in_scheme(scheme)
    assert [scheme.find(spelling) for spelling in spellings] == [scheme.index_of[name]] * len(spellings)


@pytest.mark.parametrize(
    "name", ["rhinion", "x", "ex", "al", "sn_L", "ex left right", "", "-", "30", "lip inner lower L"]
)
def test_an_unknown_sideless_or_ambiguous_name_finds_nothing(name):
    assert [built_in_scheme(scheme).find(name) for scheme in BUILT_IN] == [None] * len(BUILT_IN)


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_name_and_alias_finds_its_own_point(name):
    scheme = built_in_scheme(name)
    for index, point in enumerate(scheme.points):
        side = next((side for side in ("left", "right") if side in point.name), "")
        spellings = [point.title.upper(), *(f"{alias}_{side[:1]}" for alias in point.aliases)]
        assert {scheme.find(spelling) for spelling in spellings} == {index}


def test_a_scheme_file_keeps_its_aliases_and_they_do_not_make_a_point_different():
    point = Point("dimple_left", "", 3, aliases=("dp",))
    scheme = scheme_from_json(json.loads(Scheme("own", (point,)).as_text()))
    assert scheme.find("dpL") == 0
    assert scheme.points[0] == replace(point, aliases=())


def test_mirror_pairs_come_from_names_then_places():
    assert built_in_scheme("ibug68").mirror.tolist() == ibug.MIRROR.tolist()
    places = {"scar_L": 12, "scar_R": 2, "a": 36, "b": 45, "tip": 30, "mole": 19}
    scheme = Scheme("own", tuple(Point(name, "", index) for name, index in places.items()))
    assert scheme.mirror.tolist() == [1, 0, 3, 2, 4, -1]
