"""Landmark files by themselves, without a project."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.io.landmark_files.formats import FORMATS, format_to_write, read_specimens, write_specimens
from facegcn_gui.core.io.landmark_files.specimen import Specimen

TWO = [(1.5, -2, 3), (np.nan,) * 3]
WRITTEN = [(name, suffix) for name, format in FORMATS.items() if format.write for suffix in format.suffixes]
MORPHOLOGIKA = "[Individuals]\n{}\n[landmarks]\n2\n[dimensions]\n3\n[names]\nA b\n[labels]\nsex\n[rawpoints]\n'#1\n"


@pytest.fixture
def read(tmp_path):
    def read(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return read_specimens(tmp_path / name)

    return read


@pytest.mark.parametrize(
    ("name", "text", "names", "label"),
    [
        ("a.pts", "Version 1.0\r\n2\r\nS000  1.5e+00 -2 3\r\nS001 9999 9999 9999\r\n", ("S000", "S001"), ""),
        ("a.pts", "version: 1\nn_points: 2\n{\n1.5 -2 3\nnan nan nan\n}\n", (), ""),
        ("a.dta", "'Landmark\n\"x\n1 1L 6 1 9999 Dim=3\n\nA\n\n1.5 -2 3\n9999 9999 9999\n", (), "A"),
        ("a.nts", "1 1L 6L 1 -5 DIM=3\nA\nx1 y1 z1 x2 y2 z2\n1.5 -2 3 -5\n-5 -5\n", (), "A"),
        ("a.nts", "1 1L 6 0 Dim=3\nA b\n1.5 -2 3 NA NA NA\n", (), "A b"),
        ("a.nts", "1 1b 6 0\nA 1.5 -2 3 NA NA NA\n", (), "A"),
        ("a.nts", "1 2E 3 0 dim=3\n1.5 -2 3 prn\nNA NA NA gn\n", ("prn", "gn"), ""),
        ("a.txt", MORPHOLOGIKA.format(1) + "1.5\t-2\t3\n-9999 -9999 -9999\n[wireframe]\n1 2\n", (), "A b"),
        ("a.tps", "LM3=2\n1.5 -2 3\n-1 -1 -1\nID=A\nSCALE=\n", (), "A"),
        ("a.tps", "LM3=2\n3 -4 6\n9999.0 9999.0 9999.0\nSCALE=0,5\n", (), ""),
        ("a.lm3", "3D landmarks\n*\n2 scans\n\n2 landmarks:\nTip\n1.5 -2 3\nChin\nNA NA NA\n", ("Tip", "Chin"), ""),
        ("a.csv", "label,r,a,s,defined,selected\na,1.5,-2,3,1,1\nb,0,0,0,0,1\n", ("a", "b"), ""),
        ("a.csv", '"","X (mm)","Y (mm)","Z (mm)"\n"a",1.5,-2,3\n"b",NA,NA,NA\n', ("a", "b"), ""),
        ("a.csv", "Specimen,Landmark,x,y,z\nA,a,1.5,-2,3\n,b,,,\n", ("a", "b"), "A"),
        ("a.csv", "id,name,x,y,z\n1,a,1.5,-2,3\n2,b,,,\n", ("a", "b"), ""),
        ("a.csv", "sex;ID;ex_x;ex_y;ex_z;b.X;b.Y;b.Z\nf;A;1,5;-2;3;;;\n", ("ex", "b"), "A"),
        ("a.tsv", "\tx1\tx2\ty1\ty2\tz1\tz2\nA\t1.5\t999\t-2\t999\t3\t999\n", ("1", "2"), "A"),
        (
            "a.txt",
            "Id\tSize\t" + "\t".join(f"RawCoord{n}" for n in range(6)) + "\nA\t9\t1.5\t-2\t3\t\t\t\n",
            ("1", "2"),
            "A",
        ),
        ("a.csv", "sep=,\nMy points\n1.5,-2,3\n#N/A,#N/A,#N/A\n", (), ""),
        ("a.txt", "nose tip\t1.5\t-2\t3\nchin\tNA\tNA\tNA\n", ("nose tip", "chin"), ""),
    ],
)
def test_files_as_other_tools_write_them(read, name, text, names, label):
    [specimen] = read(name, text)
    np.testing.assert_allclose(specimen.points, TWO)
    assert (specimen.names, specimen.label) == (names, label)


def test_a_missing_first_point_keeps_its_place(read):
    for first in ("NA,NA,NA", "#N/A,#N/A,#N/A"):
        np.testing.assert_allclose(read("a.csv", f"{first}\n1.5,-2,3\n")[0].points, TWO[::-1])
    assert "write NA" in read("a.csv", ",,\n1.5,-2,3\n")[0].skipped[0]


def test_a_code_in_one_coordinate_is_a_coordinate(read):
    assert read("a.txt", "-1 -1 3\n0 0 0\n")[0].points.tolist() == [[-1, -1, 3], [0, 0, 0]]


def test_bare_rows_of_specimens_are_read_with_or_without_labels(read):
    assert [one.points[2].tolist() for one in read("a.txt", "1,2,3,4,5,6,7,8,9,\n" * 2)] == [[7, 8, 9]] * 2
    assert [one.label for one in read("a.txt", "A b\t1\t2\t3\t4\t5\t6\t7\t8\t9\n")] == ["A b"]


@pytest.mark.parametrize(
    "text", ["name,x,y,z\na,1,2,3\nTotal,1,2,3\n", "a 1 2 3\nMean: 1 2 3\n", "id,a_x,a_y,a_z\nA,1,2,3\nSum,1,2,3\n"]
)
def test_a_row_of_totals_is_named_and_not_read(read, text):
    [specimen] = read("a.csv", text)
    assert specimen.points.tolist() == [[1, 2, 3]]
    assert "is a summary" in specimen.skipped[0]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.pts", "version: 1\nn_points: 1\n{\n1 2\n}\n", "2D"),
        ("a.pts", "Version 1.0\n2\nS000 1 2 3\n", "1 points where it announces 2"),
        ("a.nts", "1 1 6 0 Dim=2\n1 2 3 4 5 6\n", "2D"),
        ("a.nts", "1 2 6 0 Dim=3\n1 2 3 4 5 6\n", "6 labels and values where its header announces 12"),
        ("a.tps", "LM3=1\n1 2 3\n4 5 6\n", "2 points where it announces 1"),
        ("a.tps", "LM3=1\n1 2 3\nSCALE=big\n", "'big' isn't a scale"),
        ("a.tps", "LM3=\n", "isn't a whole number"),
        ("a.txt", MORPHOLOGIKA.format(2) + "1 2 3\n4 5 6\n", "2 points where it announces 2 x 2"),
        ("a.csv", "id,x1,y1,x2,y2,x3,y3\nA,1,2,3,4,5,6\n", "2D"),
        ("a.csv", "id,a_x,a_y,a_z,b_x,b_y\nA,1,2,3,4,5\n", "'b' lacks a column"),
        ("a.csv", "#DIV/0!,2,3\n4,5,6\n", "'#DIV/0!' isn't a coordinate"),
        ("a.npy", "", "it is empty"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(read, name, text, cause):
    with pytest.raises(FaceGCNError, match=f"{name}: .*{cause}"):
        read(name, text)


@pytest.mark.parametrize(
    ("array", "cause"),
    [(np.array([{"x": 1}]), "Python objects"), (np.ones((68, 2)), r"\(68, 2\)"), (np.full((2, 3), np.inf), "infinite")],
)
def test_an_array_that_is_not_points_is_refused(tmp_path, array, cause):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(FaceGCNError, match=cause):
        read_specimens(tmp_path / "a.npy")


def test_formats_that_share_a_suffix_are_chosen_by_name(tmp_path):
    assert format_to_write(tmp_path / "a.TXT") == FORMATS["xyz"]
    assert format_to_write(tmp_path / "a.txt", "morphologika") == FORMATS["morphologika"]
    with pytest.raises(FaceGCNError, match=r"must end in \.txt"):
        format_to_write(tmp_path / "a.ply", "morphologika")


@pytest.mark.parametrize(("name", "suffix"), WRITTEN)
def test_what_is_written_is_read_back(tmp_path, name, suffix):
    point = st.one_of(st.just((np.nan,) * 3), st.tuples(st.floats(-500, 500), st.floats(-500, 500), st.floats(1, 500)))
    label = st.text("ab1 \"'%#,;=[\N{LATIN SMALL LETTER DOTLESS I}", min_size=1, max_size=5).map("{}/x/0".format)

    @settings(max_examples=5 if suffix == ".xlsx" else 20)
    @given(st.lists(point, min_size=1, max_size=3), st.lists(label.map(str.strip), min_size=1, max_size=2))
    def check(points, labels):
        names, many = tuple(f"=p, {number}" for number in range(len(points))), FORMATS[name].holds_many
        sent = [Specimen(np.array(points), names, label, "RAS") for label in labels[: None if many else 1]]
        write_specimens(tmp_path / f"a{suffix}", sent, name)
        for ours, back in zip(sent, read_specimens(tmp_path / f"a{suffix}"), strict=True):
            np.testing.assert_allclose(back.points, ours.points, atol=1e-5)
            assert back.label == (ours.label if many else "")
            assert back.space == ("RAS" if FORMATS[name].has_space else "")
            assert back.names in (names, ()) or name == "pts"

    check()


@pytest.mark.parametrize(("name", "suffix"), [*WRITTEN, ("lm3", ".lm3")])
def test_a_damaged_file_is_refused_or_is_sound(tmp_path, name, suffix):
    path = tmp_path / f"a{suffix}"
    if FORMATS[name].write:
        write_specimens(path, [Specimen(np.array(TWO), ("a", "b"), "s/t/0", "LPS")], name)
    clean = path.read_bytes() if path.exists() else b"1 landmarks\nNose tip\n1 2 3\n"

    @settings(max_examples=30)
    @given(st.integers(0, len(clean)), st.integers(0, 12), st.text('0123456789-.,e \n\0#=[]{}<>"', max_size=6))
    def check(start, length, noise):
        path.write_bytes(clean[:start] + noise.encode() + clean[start + length :])
        with suppress(FaceGCNError):
            for specimen in read_specimens(path):
                assert specimen.points.shape[1] == 3
                assert len(specimen.names) in (0, len(specimen.points))

    check()
