import shutil

import numpy as np
import pytest
from PIL import Image
from shapes import apart, read_rows

from facegcn_gui import api
from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.io.landmark_files.formats import WRITABLE, read_specimens, write_specimens
from facegcn_gui.core.io.landmark_files.specimen import Specimen
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.records import DETECTED

TAKE, LONE = "Demo02/Happy", "Demo02/Neutral/0"
TWO = [(1.5, -2, 3), (np.nan,) * 3]
FCSV = "# Markups fiducial file version = 4.11\n# CoordinateSystem = 0\n# columns = id,x,y,z\n"


def write_rows(path, points):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, points)
    return path


@pytest.mark.parametrize("format", WRITABLE)
def test_every_format_round_trips_with_its_missing_points(project, tmp_path, format):
    project = project.copy_with_only(project.catalogue.sequence(TAKE))
    frame = project.catalogue.frames(project.catalogue.sequence(TAKE))[1]
    project.history.apply(edits.move_point(frame, project.sets.scheme(DETECTED).points[8], None, ""))
    written = api.export(project, tmp_path / f"out{WRITABLE[format].suffixes[0]}", format=format, ras=format == "fcsv")
    assert api.import_landmarks(project, written, name="back") == ("back", 3)
    sent, back = (api.landmarks(project, TAKE, landmark_set=name)[1] for name in ("detected", "back"))
    np.testing.assert_allclose(back.points, sent.points, atol=1e-5)
    assert (back.names, back.states[7:9]) == (sent.names, ("imported", "missing"))
    project.close()


@pytest.mark.parametrize(
    ("name", "text", "names"),
    [
        ("a.txt", "\ufeff# points\r\nx y z\r\n1.5\t-2  3\r\n\r\nnan nan nan\r\n", ()),
        ("a.xyz", "1,5;-2;3\nNA;NA;NA", ()),
        ("a.csv", "name,x,y,z\nnose tip,1.5,-2,3\nchin,,,\n", ("nose tip", "chin")),
        ("a.csv", "name;x;y;z\n0;1,5;-2;3\n1;;;\n", ("0", "1")),
        ("a.csv", "Rater 2\n\nZ,Y,X,note,Label,\n3,\N{MINUS SIGN}2,1.5,x,a,\n,,,,b,\n", ("a", "b")),
        ("a.bnd", "17\t\t1.5 -2 3\n0 nan nan nan\n\n", ()),
        ("a.tps", "lm=2\tfirst\n1.5E-001 -0.2 .3\nNA NA NA\nCURVES=1\nPOINTS=1\n9 9 9\nSCALE=10\n", ()),
        ("a.lm3", "# 3D\n\n2 landmarks\nNose tip\n1.5 -2 3\nChin middle\nnan nan nan\n", ("Nose tip", "Chin middle")),
        ("a.fcsv", FCSV + '1,1.5,-2,3,0,0,0,1,1,1,0,"a, b",,\n2,0,0,0,0,0,0,1,1,1,0,c,,,3,0\n', ("a, b", "c")),
        ("a.fcsv", "a,1.5,-2,3,1,1\nb,nan,nan,nan,1,1", ("a", "b")),
        (
            "a.pp",
            '<PickedPoints><point z="3" name="a" y="-2" x="1.5"/><point active="0" name="b"/></PickedPoints>',
            ("a", "b"),
        ),
        (
            "a.mrk.json",
            '{"markups": [{"controlPoints": [{"label": "a", "position": [1.5, -2, 3]},'
            ' {"label": "b", "position": "", "positionStatus": "missing"}]}]}',
            ("a", "b"),
        ),
    ],
)
def test_files_as_other_tools_write_them(tmp_path, name, text, names):
    (tmp_path / name).write_bytes(text.encode())
    [specimen] = read_specimens(tmp_path / name)
    np.testing.assert_allclose(specimen.points, TWO)
    assert specimen.names == names


@pytest.mark.parametrize(
    ("name", "count", "space"),
    [
        ("slicer/valid_flip.fcsv", 32, "RAS"),
        ("deep_mvlm/testmeshA_landmarks.txt", 73, ""),
        ("ljson/bunny_v3.ljson", 5, ""),
        ("ljson/bunny_no_nose_v2.ljson", 4, ""),
        ("tps/Phacops_flat_20230619.tps", 21, ""),
    ],
)
def test_real_files_from_other_tools(real_scans, name, count, space):
    first = read_specimens(real_scans.parent / "landmark-files" / name)[0]
    assert (len(first.points), first.space) == (count, space)


@pytest.mark.parametrize("first", ["1.5 (2) 3", "1.5 nan 3", "about 1.5 -2 3", "1,5,-2,3,4"])
def test_a_doubtful_first_row_is_not_taken_for_a_header(tmp_path, first):
    (tmp_path / "a.txt").write_text(f"{first}\n4 5 6\n")
    with pytest.raises(FaceGCNError, match="point 1"):
        read_specimens(tmp_path / "a.txt")


def test_james_ljson_comes_out_in_ibug_order(real_scans, tmp_path):
    api.detect(real_scans / "james", tmp_path / "p.facegcn")
    truth = np.loadtxt(real_scans / "james/ibug68.csv", delimiter=",", skiprows=1)[:, 1:]
    for file in ("james.ljson", "ibug68.csv"):
        name, _ = api.import_landmarks(tmp_path / "p.facegcn", real_scans / "james" / file)
        np.testing.assert_allclose(
            api.landmarks(tmp_path / "p.facegcn", "james/james", landmark_set=name)[0].points, truth, atol=1e-3
        )


def test_points_are_matched_by_name_and_unknown_ones_keep_theirs(project, tmp_path):
    points = api.landmarks(project, "Demo02/Neutral")[0].points
    for set_name, names in (("known", ("Outer left eye corner", "nose_tip")), ("own", ("=mole", "scar"))):
        write_specimens(tmp_path / "in.pp", [Specimen(points[[45, 30]], names)])
        api.import_landmarks(project, tmp_path / "in.pp", name=set_name, frame=LONE)
    known, own = (api.landmarks(project, "Demo02/Neutral", landmark_set=name)[0] for name in ("known", "own"))
    assert np.flatnonzero(np.isfinite(known.points[:, 0])).tolist() == [30, 45]
    np.testing.assert_allclose(known.points[[45, 30]], own.points)
    assert own.names == ("=mole", "scar")
    api.import_landmarks(project, api.export(project, tmp_path / "own.csv", landmark_set="own"), name="again")
    assert read_rows(tmp_path / "own.csv")[0]["name"] == "'=mole"
    assert api.landmarks(project, "Demo02/Neutral", landmark_set="again")[0].names == own.names


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda points: points / 1000, "another unit, 1,000 times too small"),
        (lambda points: points * 10, "another unit, 10 times too large"),
        (lambda points: points * [-1, -1, 1], "LPS and RAS"),
        (lambda points: points * [-1, 1, 1], "mirrored"),
        (lambda points: points + 150, "another scan"),
        (lambda points: points[:, :2], "2D"),
        (lambda points: points[:50], "50 points don't match the 68"),
    ],
)
def test_points_that_do_not_belong_are_refused_with_the_cause(project, tmp_path, change, cause):
    file = write_rows(tmp_path / "in.txt", change(api.landmarks(project, "Demo02/Neutral")[0].points))
    with pytest.raises(FaceGCNError, match=rf"in\.txt: .*{cause}"):
        api.import_landmarks(project, file, frame=LONE, scheme="ibug68")
    assert project.sets.names() == ["detected"]


def test_a_file_that_could_be_any_frames_must_be_told_which(project, tmp_path):
    with pytest.raises(FaceGCNError, match="--frame"):
        api.import_landmarks(project, write_rows(tmp_path / "000.txt", api.landmarks(project, TAKE)[0].points))


def test_an_imported_set_is_corrected_and_matched_apart_from_the_detected_one(project, tmp_path):
    api.import_landmarks(project, api.export(project, tmp_path / "theirs.npz"))
    detected, nose = api.landmarks(project, TAKE), project.sets.scheme("theirs").points[30]
    frame = project.catalogue.frames(project.catalogue.sequence(TAKE))[0]
    project.history.apply(edits.move_point(frame, nose, detected[0].points[29], "", landmark_set="theirs"))
    states = [marks.states[30] for marks in api.landmarks(project, TAKE, landmark_set="theirs").values()]
    assert states == ["corrected", "propagated", "propagated"]
    assert api.landmarks(project, TAKE)[0].states[30] == "detected"
    match = api.identify(project, "Demo03/Happy", "pls", landmark_set="theirs")
    assert (match.decision, match.landmark_set) == ("Demo03", "theirs")


@pytest.mark.parametrize("left_first", [False, True])
def test_bus_parallel_tree_is_taken_in_whichever_side_it_lists_first(project, study, tmp_path, left_first):
    points = api.landmarks(project, "Demo02/Neutral", scheme="bu83")[0].points
    listed = points[project.settings.scheme("bu83").mirror] if left_first else points
    shutil.copytree(study / "scans/Demo02/Neutral", tmp_path / "BU4DFE/F001/Sad")
    write_rows(tmp_path / "BU4DFE_BND_V1.1/F001/Sad/000.bnd", np.column_stack([range(83), listed]))
    assert api.detect(tmp_path / "BU4DFE", tmp_path / "p.facegcn").warnings == []
    np.testing.assert_allclose(api.landmarks(tmp_path / "p.facegcn", "F001/Sad", landmark_set="bnd")[0].points, points)


def test_a_pickle_is_never_loaded(tmp_path):
    np.savez(tmp_path / "a.npz", points=np.array([{"x": 1}], object))
    with pytest.raises(FaceGCNError, match="allow_pickle"):
        read_specimens(tmp_path / "a.npz")


def test_names_cannot_steer_an_export_out_of_its_folder(project, tmp_path):
    project.history.apply(edits.relabel(project, project.catalogue.sequence(TAKE), subject="..", name="../up"))
    api.export(project, tmp_path / "a/b/out.txt")
    assert len(list((tmp_path / "a/b/out").rglob("*.txt"))) == 27


def test_tensors_descriptors_and_an_animation_are_exported(study, tmp_path):
    path = tmp_path / "p.facegcn"
    api.detect(study / "scans" / TAKE, path)
    with np.load(api.export_patches(path, tmp_path / "out.npz")) as arrays:
        assert (arrays["patches"].shape, arrays["edges"].max(), arrays["names"][30]) == (
            (3, 105, 200, 6),
            104,
            "nose_tip",
        )
    points, rows = api.landmarks(path, TAKE)[2].points, read_rows(api.export_descriptors(path, tmp_path / "out.csv"))
    assert float(rows[2]["F / N1"]) == pytest.approx(apart(*points[[48, 54]]) / apart(*points[[36, 45]]))
    with Image.open(api.export_animation(path, tmp_path / "out.gif", TAKE)) as animation:
        assert (animation.n_frames, animation.info["duration"]) == (3, 40)
