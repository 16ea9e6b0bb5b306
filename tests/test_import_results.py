"""Which frames and points an import takes, and what it says about them."""

import numpy as np
import pytest
import trimesh
from shapes import read_rows

from facegcn_gui import api
from facegcn_gui.cli.main import main
from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.io.landmark_files.formats import read_specimens, write_specimens
from facegcn_gui.core.io.landmark_files.specimen import Specimen
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.project import Project

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

STILL, TAKE, LONE = "Demo02/Neutral", "Demo02/Happy", "Demo02/Neutral/0"
SHORT = {"se": 27, "prn": 30, "sn": 33, "ex_R": 36, "exL": 45, "R-ch": 48, "ch (l)": 54}


@pytest.fixture
def face(project):
    return api.landmarks(project, STILL)[0].points


def named_file(path, names, points, header="name,x,y,z"):
    path.write_text(
        "\n".join([header, *(f"{name},{x},{y},{z}" for name, (x, y, z) in zip(names, points, strict=True))])
    )
    return path


@pytest.fixture(scope="module")
def clinic(study, tmp_path_factory):
    """Three stills of three people. F003's header says RAS."""
    folder = tmp_path_factory.mktemp("clinic")
    for number in (1, 2, 3):
        mesh = read_scan(study / f"scans/Demo0{number}/Neutral/000.ply")
        text = trimesh.Trimesh(mesh.vertices, mesh.triangles, process=False).export(file_type="obj")
        (folder / f"F00{number}.obj").write_text(f"# 3D Slicer output. SPACE={'RAS' if number == 3 else 'LPS'}\n{text}")
    api.detect(folder, folder / "p.facegcn")
    return folder


@pytest.fixture
def stills(clinic):
    """The project, and each subject's points."""
    with Project(clinic / "p.facegcn", in_memory=True) as project:
        yield (
            project,
            {one.subject: api.landmarks(project, one.label).popitem()[1] for one in project.catalogue.sequences()},
        )


def test_abbreviations_correct_the_points_they_name_and_an_unknown_name_is_added(project, face, tmp_path):
    points = face[[*SHORT.values(), 28]] + [0.5, 0, 0]
    result = api.import_corrections(project, named_file(tmp_path / "a.csv", [*SHORT, "rhinion"], points), frame=LONE)
    assert (result, result.report.added, result.report.matched["exL"]) == (7, ("rhinion",), "exocanthion_left")
    states = api.landmarks(project, STILL)[0].states
    assert [index for index, state in enumerate(states) if state == "corrected"] == list(SHORT.values())
    np.testing.assert_allclose(api.landmarks(project, STILL, scheme="custom")[0].points, points[-1:])


def test_a_set_with_an_unknown_name_holds_the_files_points(project, face, tmp_path):
    file = named_file(tmp_path / "a.csv", ["rhinion", "prn", "nose_tip", "Total"], face[[27, 30, 30, 8]])
    result = api.import_landmarks(project, file, frame=LONE)
    assert (result, result.report.added) == (("a", 1), ("rhinion", "prn"))
    assert "'Total' is a summary" in result.report.skipped[0]
    assert api.landmarks(project, STILL, landmark_set="a")[0].names == ("rhinion", "prn", "nose_tip")


@pytest.mark.parametrize("names", [("prn", "my cheek", "left_mouth_corner"), ("glabella", "sellion", "pronasale")])
@pytest.mark.parametrize("start", ["", "Demo02,Neutral,0,"])
def test_a_table_with_names_and_indices_makes_a_set_of_those_names(project, face, tmp_path, names, start):
    header = f"{'subject,sequence,frame,' if start else ''}index,name,x,y,z"
    rows = [f"{start}{index},{names[index]}" for index in (2, 0, 1)]
    api.import_landmarks(
        project, named_file(tmp_path / "a.csv", rows, face[[54, 30, 3]], header), name="lab", frame=LONE
    )
    written = [row for row in read_rows(api.export(project, tmp_path / "out.csv", landmark_set="lab")) if row["x"]]
    assert [(row["index"], row["name"]) for row in written] == list(zip("012", names, strict=True))
    np.testing.assert_allclose([float(row["y"]) for row in written], face[[30, 3, 54], 1])


def test_flames_51_points_are_those_of_the_68_unless_their_shape_says_otherwise(project, face, tmp_path):
    np.save(tmp_path / "flame.npy", face[17:] + 0.3)
    np.savetxt(tmp_path / "other.txt", face[:51])
    assert api.import_corrections(project, tmp_path / "flame.npy", frame=LONE) == 51
    assert api.landmarks(project, STILL)[0].states == ("detected",) * 17 + ("corrected",) * 51
    other = api.import_corrections(project, tmp_path / "other.txt", frame=LONE)
    assert (other, other.report.placed, other.report.added[0]) == (0, 51, "point_1")


def test_each_point_of_each_frame_is_tried_against_the_surface(project, tmp_path):
    points = np.array([marks.points for marks in api.landmarks(project, TAKE).values()])
    points[2, 30, 2] += 40
    points[1, 30, 2] += 8
    points[0, :3] = [[9999], [1e6], [0]]
    np.save(tmp_path / "a.npy", points)
    report = api.import_landmarks(project, tmp_path / "a.npy", frame=TAKE).report
    back = np.array([marks.points for marks in api.landmarks(project, TAKE, landmark_set="a").values()])
    assert np.argwhere(np.isnan(back[..., 0])).tolist() == [[0, 0], [0, 1], [0, 2], [2, 30]]
    assert (len(report.skipped), "frame 2: nose_tip is" in report.skipped[-1]) == (3, True)
    assert "frame 1: nose_tip was kept" in report.notes[-1]


def test_a_folder_is_paired_despite_additions_and_the_rest_is_named(stills, tmp_path):
    project, marks = stills
    for name in ("F001.pp", "F001_final.pp", "F002_v2.pp", "F003_lm.pp"):
        write_specimens(tmp_path / name, [Specimen(marks[name[:4]].points, marks[name[:4]].names)])
    write_specimens(tmp_path / "F001_smile.pp", [Specimen(marks["F001"].points, marks["F001"].names)])
    (tmp_path / "notes.txt").write_text("Rated in May")
    result = api.import_landmarks(project, tmp_path, name="rater")
    assert result == ("rater", 3)
    named = [line.removeprefix(f"{tmp_path}/").partition(":")[0] for line in result.report.skipped]
    assert sorted(named) == ["F001_final.pp", "F001_smile.pp", "notes.txt"]


def test_slicers_numbered_labels_differ_by_file_and_are_the_same_points(stills, tmp_path):
    project, marks = stills
    for subject in ("F001", "F002"):
        names = tuple(f"{subject}-{number}" for number in (1, 2, 3))
        write_specimens(
            tmp_path / f"{subject}.fcsv", [Specimen(marks[subject].points[[8, 30, 36]], names, space="LPS")]
        )
    assert len(api.import_landmarks(project, tmp_path, name="own").report.added) == 3


def test_specimens_are_paired_by_label_and_the_others_are_named(stills, tmp_path):
    project, marks = stills
    labels = {"F002": "C:\\scans\\F002.obj", "F001": "f001", "F003": "F009"}
    write_specimens(tmp_path / "a.tps", [Specimen(marks[one].points, label=label) for one, label in labels.items()])
    result = api.import_landmarks(project, tmp_path / "a.tps")
    assert (result[1], result.report.skipped) == (2, (f"{tmp_path / 'a.tps'}: no one scan is called 'F009'",))


@pytest.mark.parametrize(("name", "format"), [("a.mrk.json", ""), ("a.fcsv", ""), ("a.csv", "slicer-table")])
@pytest.mark.parametrize("ras", [False, True])
def test_slicers_files_land_on_a_scan_whose_header_says_ras(stills, tmp_path, name, format, ras):
    project, marks = stills
    folder = api.export(project, tmp_path / name, format=format, ras=ras)
    for subject, scan_is_ras in (("F001", False), ("F003", True)):
        [written] = read_specimens(next(folder.rglob(f"{subject}.*")))
        assert written.space == ("RAS" if ras else "LPS")
        np.testing.assert_allclose(written.points, marks[subject].points * (1 if ras == scan_is_ras else [-1, -1, 1]))
    result = api.import_corrections(project, folder)
    assert (result, result.report.skipped) == (0, ())


def test_an_exported_folder_imports_whole_whatever_the_names_hold(project, tmp_path):
    names = [
        'a "b"',
        "50%",
        "<x>",
        "%3Cx%3E",
        ".hidden",
        "end.",
        "NUL",
        "\N{LATIN SMALL LETTER DOTLESS I}" * 200,
        "a/b",
    ]
    for sequence, name in zip(project.catalogue.sequences(), names, strict=True):
        project.history.apply(edits.relabel(project, sequence, subject=name, session=name[:3], name="same"))
    assert api.import_landmarks(project, api.export(project, tmp_path / "out.txt")) == ("out", 27)


def test_an_export_never_replaces_a_scan(stills, tmp_path):
    project, _ = stills
    frame = project.catalogue.frames()[0]
    project.database.update("frames", {"id": frame.id}, {"path": str(tmp_path / "out/F001/F001/F001.xyz")})
    with pytest.raises(FaceGCNError, match="one of the project's scans"):
        api.export(project, tmp_path / "out.xyz")


def test_bosphorus_sides_are_told_by_place(project, face, tmp_path):
    names = {"Outer left eye corner": 36, "Outer right eye corner": 45, "Nose tip": 30, "Left nose peak": 31}
    names |= {"Left mouth corner": 48, "Right mouth corner": 54}
    rows = "".join(f"{name}\n{' '.join(map(str, face[index]))}\n" for name, index in names.items())
    (tmp_path / "a.lm3").write_text(f"6 landmarks\n{rows}")
    api.import_landmarks(project, tmp_path / "a.lm3", frame=LONE)
    marks = api.landmarks(project, STILL, landmark_set="a")[0]
    assert (marks.names[0], marks.names[3]) == ("right_eye_outer_corner", "nose peak right")


def test_the_command_line_says_what_was_matched_added_and_skipped(project_path, tmp_path, capsys):
    face = api.landmarks(project_path, STILL)[0].points
    file = named_file(tmp_path / "a.csv", ["prn", "rhinion", "Total"], face[[30, 27, 8]] + 0.5)
    main(["import", str(project_path), str(file), "--frame", LONE, "--corrections"])
    printed = capsys.readouterr()
    assert printed.out.splitlines() == [
        f"{project_path}: 1 point corrected, 1 new point placed, 1 skipped",
        "Matched 1 name: prn as pronasale",
        "Added 1 name: rhinion",
    ]
    assert "'Total' is a summary" in printed.err
