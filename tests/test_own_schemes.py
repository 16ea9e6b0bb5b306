import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from shapes import apart, read_rows
from stills import keep_only_stills

from facegcn_gui import api
from facegcn_gui.cli.main import main
from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.landmarks import scheme_editing as editing
from facegcn_gui.core.landmarks.schemes import Curve, Point, Scheme, built_in_scheme, read_scheme
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.project import Project
from facegcn_gui.core.project.scheme_edits import adopt_scheme, save_scheme, used_keys

STILL = "Demo02/Neutral"
IBUG = built_in_scheme("ibug68").points
CHEEK = Point("cheek", "On the left cheek", at=(tuple(built_in_scheme("ibug68").average[[46, 54]].mean(0).round(2)),))
LID_TO_LIP = Curve("fold", (IBUG[46], CHEEK, IBUG[54]), 7)
OURS = editing.with_curve(Scheme("ours", (IBUG[46], CHEEK, IBUG[54])), LID_TO_LIP)


@pytest.fixture
def project_path(project_path):
    return keep_only_stills(project_path)


def store(project, scheme, before=None):
    project.history.apply(save_scheme(project, "change", scheme, before))
    return project.settings.scheme(scheme.name)


def correct(project, point, place):
    [frame] = project.catalogue.frames(project.catalogue.sequence(STILL))
    project.history.apply(edits.move_point(frame, point, place, "rater"))


def found(project, scheme="ours"):
    return api.landmarks(project, STILL, scheme=scheme)[0]


@pytest.mark.parametrize(
    ("name", "names"),
    [("cheek", ("cheek_left", "cheek_right")), ("Left cheek", ("Left cheek", "Right cheek")), ("zyL", ("zyL", "zyR"))],
)
def test_a_mirror_image_takes_the_other_sides_name_and_place(name, names):
    scheme = editing.with_mirror(Scheme("", (point := replace(CHEEK, name=name),)), point, ())
    assert (scheme.names, scheme.mirror.tolist()) == (names, [1, 0])
    assert (scheme.points[0].key, scheme.points[1].definition) == (point.key, "On the right cheek")
    assert apart(scheme.average[0] * [-1, 1, 1], scheme.average[1]) < 0.1
    with pytest.raises(FaceGCNError, match="already paired"):
        editing.with_mirror(scheme, scheme.points[1], ())


def test_order_pairs_and_curves_survive_changes_and_a_file(tmp_path):
    scheme = editing.with_pair(editing.with_moved(OURS, [IBUG[54]], -1), IBUG[46], CHEEK)
    scheme = editing.with_changed(scheme, CHEEK, replace(CHEEK, name="malar"))
    assert scheme.names[:4] == (IBUG[46].name, IBUG[54].name, "malar", "fold_1")
    assert (scheme.mirror[:3].tolist(), scheme.outlines) == ([2, -1, 0], [[0, *range(3, 10), 1]])
    (path := tmp_path / "ours.json").write_text(scheme.as_text())
    assert read_scheme(path) == scheme
    assert len(editing.without(scheme, [scheme.points[2]]).points) == 9
    assert editing.without(scheme, scheme.points[1:3]) == Scheme("ours", (IBUG[46],))
    with pytest.raises(FaceGCNError, match="already has a landmark or a curve called 'fold 2'"):
        editing.with_changed(OURS, CHEEK, replace(CHEEK, name="fold 2"))
    path.write_text(scheme.as_text().replace('"name": "malar"', '"name": "zygion"'))
    with pytest.raises(FaceGCNError, match="fold names 'malar', which isn't one of its landmarks"):
        read_scheme(path)


def test_corrections_follow_a_renaming_and_reach_no_namesake(project):
    scheme = store(project, Scheme("ours", (CHEEK,)))
    correct(project, CHEEK, place := found(project).points[0] + 3)
    scheme = store(project, editing.with_changed(scheme, CHEEK, replace(CHEEK, name="malar")), scheme)
    namesake = editing.with_free_key(CHEEK.mirrored("cheek"), used_keys(project))
    scheme = store(project, editing.with_points(scheme, [namesake]), scheme)
    assert (found(project).states, found(project).points[0].tolist()) == (("corrected", "detected"), place.tolist())
    edit, theirs = adopt_scheme(project, Scheme("ours", (CHEEK.mirrored("cheek"), IBUG[0])))
    project.history.apply(edit)
    assert (theirs.name, found(project, "ours 2").states[0]) == ("ours 2", "detected")
    store(project, editing.without(scheme, scheme.points[:1]), scheme)
    assert project.sets.corrections(project.catalogue.sequence(STILL)) == {}
    project.history.undo()
    assert found(project).states[0] == "corrected"


def test_a_point_beyond_the_template_waits_to_be_placed_by_hand(project):
    [collar] = store(project, Scheme("ours", (Point("collar", "", at=((60, -170, -60),)),))).points
    correct(project, collar, np.array([1.0, 2, 3]))
    assert found(project).points.tolist() == [[1, 2, 3]]
    waiting = {entry.sequence.subject: entry.reason for entry in api.review(project, scheme="ours")}
    assert waiting == dict.fromkeys(("Demo01", "Demo03"), "has yet to be placed by hand")


def test_semilandmarks_are_evenly_spaced_and_bend_to_a_correction(project, tmp_path):
    line = store(project, OURS).outlines[0]
    correct(project, IBUG[54], found(project).points[7])
    points = found(project).points
    steps = apart(points[line[1:]], points[line[:-1]])
    assert steps.max() < 1.05 * steps[1:].min()  # The first step goes over the fold of the eyelid.
    correct(project, OURS.points[4], points[4] + np.array([6, 0, -2]))
    bent = found(project)
    assert (bent.states[3:6], 2 < apart(bent.points[3], points[3]) < 5) == (("detected", "corrected", "detected"), True)
    api.export(project, tmp_path / "ours.tps", scheme="ours")
    assert (tmp_path / "ours.tps").read_text().count("LM3=10") == 3
    sliders = read_rows(tmp_path / "ours_sliders.csv")
    assert [[*row.values()] for row in (sliders[0], sliders[-1])] == [["1", "4", "5"], ["9", "10", "3"]]


def test_a_landmark_file_is_the_template_for_every_scan_and_another_project(project, study, tmp_path, capsys):
    truth = api.landmarks(project, "Demo03/Neutral", scheme="farkas")[0]
    wanted = [truth.names.index(name) for name in ("endocanthion_right", "cheilion_left", "pogonion")]
    (file := tmp_path / "lab.csv").write_text(
        "name,x,y,z\n" + "".join(f"p{at},{x},{y},{z}\n" for at in wanted for x, y, z in [truth.points[at]])
    )
    assert main(["scheme", str(project.path), "--from", str(file), "--frame", "Demo03/Neutral/0"]) == 0
    assert f"p{wanted[1]}" in capsys.readouterr().out
    assert api.landmarks(project, "Demo03/Neutral", scheme="lab")[0].states == ("corrected",) * 3
    assert apart(found(project, "lab").points, found(project, "farkas").points[wanted]).max() < 3
    assert main(["scheme", str(project.path), "lab", "-o", str(shared := tmp_path / "lab.json")]) == 0
    assert len(json.loads(shared.read_text())["points"]) == 3
    with Project(shutil.copy(study / "study.facegcn", study / f"{tmp_path.name}-other.facegcn")) as other:
        assert api.add_scheme(other, shared) == api.add_scheme(other, shared) == api.schemes(project)["lab"]
        assert list(api.schemes(other)) == ["lab"]
