"""Names propose a grouping, faces confirm it, and the user may say otherwise."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from resaving import click_near, copy_of, resave
from shapes import apart, read_rows

from facegcn_gui import api
from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.project import Project
from facegcn_gui.core.project.regrouping import merge, split
from facegcn_gui.core.workflows.scan_table import write_scan_table

TAKE = "Demo01/Happy"


def labels(project):
    return [
        (one.label, [frame.number for frame in project.catalogue.frames(one)]) for one in project.catalogue.sequences()
    ]


def states(project, label, index=30):
    return "".join(one.states[index][0] for one in api.landmarks(project, label).values())


@pytest.fixture
def clinic(study, tmp_path):
    """Three patients, whose files are numbered like frames."""
    (folder := tmp_path / "clinic").mkdir()
    for person in (1, 2, 3):
        scan = (study / f"scans/Demo0{person}/Neutral/000.ply").read_bytes()
        (folder / f"00{person}.ply").write_bytes(scan.replace(b"skin.jpg", f"skn{person}.jpg".encode(), 1))
        shutil.copy(study / f"scans/Demo0{person}/Neutral/skin.jpg", folder / f"skn{person}.jpg")
    return folder


def test_numbered_patients_become_a_subject_each_and_a_dry_run_says_so_first(clinic, tmp_path):
    planned = api.detect(clinic, path := tmp_path / "new/p.facegcn", dry_run=True)
    assert (planned.overview[0], path.parent.exists()) == ("3 people, 3 sessions, 3 sequences, 3 frames", False)
    last = (clinic / "003.ply").rename(tmp_path / "003.ply")
    assert "different people" in api.detect(clinic, path).warnings[0]
    last.rename(clinic / "003.ply")
    assert api.detect(clinic, path).overview == planned.overview
    assert [row["subject"] for row in api.scans(path)] == ["001", "002", "003"]


def test_a_dry_run_of_a_take_leaves_the_project_as_it_is(project_path, study, tmp_path):
    before, more = project_path.read_bytes(), copy_of(study, tmp_path / "more", TAKE)
    (more / "Demo01").rename(more / "Demo09")
    (more / "notes.fbx").touch()
    overview = api.detect(more, project_path, dry_run=True, fps=60).overview
    assert (overview[0], project_path.read_bytes()) == ("4 people, 4 sessions, 10 sequences, 39 frames", before)
    assert "notes.fbx" in overview[-1]


def test_patients_that_were_merged_never_share_a_correction(clinic, tmp_path):
    with Project(tmp_path / "p.facegcn", create=True) as project:
        api.detect(clinic, project, layout="{frame}")
        [sequence] = project.catalogue.sequences()
        click_near(project, sequence.label, 1)
        assert states(project, sequence.label) == "cdd"


def test_someone_else_inside_a_take_is_flagged_and_passed_over_until_accepted(study, tmp_path):
    scans = copy_of(study, tmp_path / "scans", TAKE)
    shutil.copy(study / "scans/Demo02/Neutral/000.ply", scans / TAKE / "005.ply")
    with Project(tmp_path / "p.facegcn", create=True) as project:
        assert "005.ply: it seems to show someone else" in api.detect(scans, project).warnings[0]
        click_near(project, TAKE)
        entry = api.review(project)[0]
        assert (states(project, TAKE), entry.code, entry.span) == ("cppppdpppppp", "someone-else", "5")
        project.history.apply(edits.accept(entry.frames, entry.point, "rater", entry.frame))
        assert states(project, TAKE) == "c" + "p" * 11


def test_later_frames_join_their_take_and_a_lone_frame_joins_the_rest(study, tmp_path):
    scans = copy_of(study, tmp_path / "scans", TAKE)
    late = (scans / TAKE / "011.ply").rename(tmp_path / "011.ply")
    with Project(tmp_path / "p.facegcn", create=True) as project:
        api.detect(scans / TAKE / "004.ply", project)
        api.detect(scans, project)
        project.history.apply(split(project, project.catalogue.sequence(TAKE), [8]))
        late.rename(scans / TAKE / "011.ply")
        api.detect(scans, project)
        assert labels(project) == [(TAKE, [*range(8)]), (f"{TAKE} (2)", [8, 9, 10, 11])]


def test_splitting_and_merging_keep_every_correction_and_can_be_undone(project):
    place, before = click_near(project, TAKE, 9, reach=(8, 10)), labels(project)
    project.history.apply(edits.set_moment(project.catalogue.frames(project.catalogue.sequence(TAKE))[9], "apex", True))
    project.history.apply(split(project, project.catalogue.sequence(TAKE), [6]))
    second = project.catalogue.sequence(f"{TAKE} (2)")
    assert (states(project, TAKE), states(project, second.label), second.apex_frame) == ("d" * 6, "ddpcpd", 9)
    surprise = project.catalogue.sequence("Demo01/Surprise")
    project.history.apply(merge(project, [surprise, project.catalogue.sequence(TAKE)]))
    project.history.apply(merge(project, [project.catalogue.sequence(surprise.id), second]))
    merged = api.landmarks(project, "Demo01/Surprise")
    assert (list(merged), states(project, "Demo01/Surprise")[8:]) == ([*range(14)], "ddpcpd")
    np.testing.assert_array_equal(merged[11].points[30], place)
    assert project.catalogue.sequence(surprise.id).apex_frame == 11
    for _ in range(3):
        project.history.undo()
    assert (labels(project), states(project, TAKE)) == (before, "d" * 8 + "pcpd")


def test_a_pattern_regroups_a_project_and_keeps_its_corrections(project, study):
    place, before = click_near(project, TAKE), labels(project)
    api.detect(study / "scans", project, layout="{session}/{subject}/{frame}")
    np.testing.assert_array_equal(api.landmarks(project, project.catalogue.sequences()[0].label)[0].points[30], place)
    assert {(one.subject, one.session) for one in project.catalogue.sequences()[:2]} == {
        ("Happy", "Demo01"),
        ("Neutral", "Demo01"),
    }
    project.history.undo()
    assert labels(project) == before


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_an_unedited_table_changes_nothing(project, tmp_path, suffix):
    project.history.apply(edits.relabel(project, project.catalogue.sequence(TAKE), subject="=007", session="01"))
    api.scans(project, fps=59.94)
    before = api.scans(project, out=tmp_path / f"scans{suffix}")
    assert api.scans(project, apply=tmp_path / f"scans{suffix}") == before


@pytest.mark.parametrize("session", ["3/1/2026", "01.03.2026", "1-Mar-26"])
def test_a_session_that_a_spreadsheet_respelled_stays_as_it_was(project, tmp_path, session):
    project.history.apply(edits.relabel(project, project.catalogue.sequence(TAKE), subject="P 1", session="2026-03-01"))
    before = labels(project)
    (tmp_path / "scans.csv").write_text(f"file,subject,session\n{TAKE}/000.ply,P\xa01,{session}", "utf-8")
    api.scans(project, apply=tmp_path / "scans.csv")
    assert labels(project) == before


def test_an_edited_table_regroups_and_describes_and_its_columns_join_exports(project, tmp_path):
    place, before = click_near(project, TAKE, 7), api.scans(project)
    rows = [row | {"Affected side": ""} for row in before]
    for row in rows[6:12]:
        row.update(subject="P9", session="after", frame=row["frame"] - 6)
    rows[7].update({"Affected side": "left", "fps": "60,0"})
    write_scan_table(tmp_path / "scans.csv", rows)
    api.scans(project, apply=tmp_path / "scans.csv")
    moved = project.catalogue.sequence("P9/after/Happy")
    assert (moved.fps, moved.attributes, project.catalogue.sequence(TAKE).fps_assumed) == (
        60,
        {"Affected side": "left"},
        True,
    )
    np.testing.assert_array_equal(api.landmarks(project, moved.label)[1].points[30], place)
    ratios = read_rows(api.export_descriptors(project, tmp_path / "ratios.csv"))
    assert {row["subject"] for row in ratios if row["Affected side"] == "left"} == {"P9"}
    project.history.undo()
    assert api.scans(project) == before


def test_a_list_of_people_gives_their_columns_even_where_a_spreadsheet_dropped_zeros(project, tmp_path):
    project.history.apply(edits.relabel(project, project.catalogue.sequence(TAKE), subject="007"))
    (tmp_path / "people.csv").write_text("Subject;Group\n7;patient\nDemo02;control\n")
    groups = {row["subject"]: row["Group"] for row in api.scans(project, apply=tmp_path / "people.csv")}
    assert groups == {"007": "patient", "Demo01": "", "Demo02": "control", "Demo03": ""}


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("name,age\nDemo01,3", "no header row with a column file or subject"),
        ("file,subject\n000.ply,A", "line 2: '000.ply' names several"),
        ("file,subject\nDemo01/Happy/099.ply,A", "line 2: .* names none"),
        ("file,frame\nDemo01/Happy/000.ply,1", "can't both be frame 1"),
        ("file,frame\nDemo01/Happy/000.ply,first", "line 2: frame 'first'"),
        ("file,subject\nDemo01/Happy/000.ply,", "line 2: a subject"),
        ("file,subject,fps\nDemo01/Happy/000.ply,A,fast", "line 2: the frame rate 'fast'"),
        ("file,age\nDemo01/Happy/000.ply,3\nDemo01/Happy/001.ply,4", "line 3: an earlier line"),
        ("subject,unit\nDemo01,feet", "line 2: there is no unit 'feet'"),
        ("subject,age\nNobody,3", "line 2: .*Nobody"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause_and_changes_nothing(project, tmp_path, table, cause):
    before = api.scans(project)
    (tmp_path / "scans.csv").write_text(table)
    with pytest.raises(FaceGCNError, match=cause):
        api.scans(project, apply=tmp_path / "scans.csv")
    assert api.scans(project) == before


def test_a_rate_and_unit_for_the_whole_project_reach_later_scans_and_a_wrong_unit_is_flagged(study, tmp_path):
    scans, path = copy_of(study, tmp_path / "scans", "Demo02/Surprise"), tmp_path / "p.facegcn"
    api.detect(scans, path, fps=60, unit="cm")
    assert "times an adult's size" in api.detect(copy_of(study, scans, "Demo03/Surprise"), path).warnings[0]
    rows = read_rows(api.export(path, tmp_path / "out.csv"))
    assert {(row["unit"], round(float(row["time_s"]) * 60)) for row in rows} == {("cm", 0), ("cm", 1)}


def test_a_face_of_unusual_size_is_measured_and_compared_in_the_files_own_unit(study, tmp_path):
    scans = copy_of(study, tmp_path / "scans", "Demo01/Neutral")
    resave(scans / "Demo01/Neutral/000.ply", lambda vertices: vertices * 0.45)
    with Project(tmp_path / "p.facegcn", create=True) as project:
        assert "lengths are in the files' own" in api.detect(scans, project).overview[-1]
        [sequence], [found] = project.catalogue.sequences(), api.landmarks(project, "Demo01/Neutral").values()
        [eyes] = api.measure(project, add="distance:right_eye_outer_corner,left_eye_outer_corner")
        assert eyes.values[0] == pytest.approx(np.linalg.norm(found.points[36] - found.points[45]))
        assert eyes.unit == "file units"
        place, agreement = click_near(project, sequence.label), api.compare(project)
        reasons = " ".join(entry.reason for entry in api.review(project))
        assert " mm" not in reasons
        assert agreement.columns[3] == "mean_file_units"
        assert agreement.rows()[0][3] == pytest.approx(np.linalg.norm(place - found.points[30]), abs=1e-4)


def test_a_surface_distance_that_is_forced_round_a_hole_says_so(study, tmp_path):
    scans = copy_of(study, tmp_path / "scans", "Demo01/Neutral")
    with Project(tmp_path / "p.facegcn", create=True) as project:
        api.detect(scans, project)
        found = api.landmarks(project, "Demo01/Neutral")[0].points
        cheek = (found[46] + found[54]) / 2

        def holed(mesh):
            [centre], _ = Surface(mesh).closest(cheek[None])
            return replace(mesh, triangles=mesh.triangles[(apart(mesh.vertices, centre) > 18)[mesh.triangles].all(1)])

        resave(scans / "Demo01/Neutral/000.ply", change=holed)
        api.detect(scans, project)
        across = "surface-distance:left_lower_lid_outer,left_mouth_corner"
        api.measure(project, tmp_path / "m.csv", add=across, by_frame=True)
    [row] = read_rows(tmp_path / "m.csv")
    assert (row["flagged"], row["path_flag"]) == ("true", "forced round a hole")
