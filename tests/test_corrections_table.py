"""An exported table, edited or not, imported as corrections."""

import csv

import numpy as np
import openpyxl
import pytest

from facegcn_gui import api
from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.io.landmark_files.formats import write_specimens
from facegcn_gui.core.io.landmark_files.specimen import Specimen
from facegcn_gui.core.landmarks.augmentation import NAMES
from facegcn_gui.core.landmarks.schemes import anchor_point, built_in_scheme
from facegcn_gui.core.landmarks.skin import estimated_skin
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.project import Project

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TAKE = "Demo02/Happy"
POINTS = built_in_scheme("ibug68").points
RELEASED_COLUMNS = "subject,session,sequence,frame,time_s,index,name,x,y,z,unit,state,confidence,author,reviewed"


def work_of(project, landmark_set="detected"):
    sequence = project.catalogue.sequence(TAKE)
    corrections = {
        key: (np.nan_to_num(one.place).round(3).tolist(), one.state, one.reach, one.locked)
        for key, one in project.sets.corrections(sequence, landmark_set).items()
    }
    return corrections, dict(project.sets.accepted(sequence, landmark_set))


@pytest.fixture
def worked(project):
    """It has a locked correction of one frame, one that spreads, a reset, a missing point and an accepted one."""
    frames, places = project.catalogue.frames(project.catalogue.sequence(TAKE)), api.landmarks(project, TAKE)
    for edit in (
        edits.move_point(frames[1], POINTS[30], places[1].points[30] + [1, 0, 0], "a", (1, 1), locked=True),
        edits.move_point(frames[0], POINTS[48], places[0].points[48] + [0, 1, 0], "b"),
        edits.exempt_point(frames[2], POINTS[48], "b"),
        edits.move_point(frames[0], POINTS[8], None, ""),
        edits.accept(frames[:2], POINTS[36], "c", frames[0]),
    ):
        project.history.apply(edit)
    return project


@pytest.fixture
def project(project):
    with project.copy_with_only(project.catalogue.sequence(TAKE)) as take:
        yield take


@pytest.fixture
def fresh(project_path):
    with Project(project_path) as project:
        yield project


def rewrite(path, change=lambda row: None, columns=None):
    with path.open() as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        change(row)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns or list(rows[0]), extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def nudge(frame, name, mm=1.5):
    def change(row):
        if (row["frame"], row["name"]) == (str(frame), name):
            row["x"] = float(row["x"]) + mm

    return change


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_an_unedited_table_changes_nothing_and_restores_all_work_in_a_new_project(worked, fresh, tmp_path, suffix):
    table, before, edits_made = api.export(worked, tmp_path / f"t{suffix}"), work_of(worked), len(worked.history.done)
    assert api.import_corrections(worked, table) == 0
    assert (work_of(worked), len(worked.history.done)) == (before, edits_made)
    restored = api.import_corrections(fresh, table)
    assert (restored, restored.report.marks, restored.report.skipped) == (3, 3, ())
    assert work_of(fresh) == before


def test_later_work_and_rounding_do_not_make_an_old_table_look_edited(project, tmp_path):
    table = api.export(project, tmp_path / "t.csv", scheme="farkas")
    rewrite(table, lambda row: row.update({axis: row[axis] and f"{float(row[axis]):.1f}" for axis in "xyz"}))
    frame, place = project.catalogue.frames(project.catalogue.sequence(TAKE))[0], api.landmarks(project, TAKE)[0].points
    project.history.apply(edits.move_point(frame, POINTS[30], place[29], "a"))
    result = api.import_corrections(project, table)
    assert (result, result.report.skipped) == (0, ())


@pytest.mark.parametrize("columns", [None, RELEASED_COLUMNS.split(",")])
@pytest.mark.parametrize(("frame", "name"), [(1, "subnasale"), (1, "cheilion_right"), (2, "glabella")])
def test_an_edit_to_any_point_becomes_the_one_correction(worked, tmp_path, frame, name, columns):
    worked.history.undo()
    worked.history.undo()
    worked.history.undo()
    index = built_in_scheme("farkas").index_of[name]
    before = api.landmarks(worked, TAKE, scheme="farkas")[frame].points[index]
    table = rewrite(api.export(worked, tmp_path / "t.csv", scheme="farkas"), nudge(frame, name), columns)
    assert api.import_corrections(worked, table) == 1
    after = api.landmarks(worked, TAKE, scheme="farkas")[frame]
    assert (after.states[index], *after.points[index]) == (
        "corrected",
        *map(pytest.approx, np.add(before, [1.5, 0, 0])),
    )
    assert api.import_corrections(worked, table) == 0


def test_an_edit_in_excel_keeps_the_corrections_reach_and_emptied_cells_mean_missing(worked, tmp_path):
    workbook = openpyxl.load_workbook(api.export(worked, tmp_path / "t.xlsx"))
    for row in workbook.active.iter_rows():
        if [cell.value for cell in row[:4]] == ["Demo02", None, "Happy", 1]:
            if row[6].value == "nose_tip":
                row[7].value += 1
            elif row[6].value == "nose_root":
                row[7].value = row[8].value = row[9].value = None
    workbook.save(tmp_path / "t.xlsx")
    assert api.import_corrections(worked, tmp_path / "t.xlsx") == 2
    states = [(marks.states[30], marks.states[27]) for marks in api.landmarks(worked, TAKE).values()]
    assert states == [("detected", "detected"), ("corrected", "missing"), ("detected", "detected")]


def test_a_table_from_release_0_2_keeps_a_one_frame_correction_to_its_frame(worked, fresh, tmp_path):
    def detected_otherwise(row):
        if row["state"] == "detected":
            row["y"] = float(row["y"]) + 0.4
        nudge(2, "nose_root", 8)(row)

    table = rewrite(api.export(worked, tmp_path / "t.csv"), columns=RELEASED_COLUMNS.split(","))
    assert api.import_corrections(worked, table) == 0
    result = api.import_corrections(fresh, rewrite(table, detected_otherwise))
    states = [[marks.states[index] for index in (30, 48)] for marks in api.landmarks(fresh, TAKE).values()]
    assert states == [["detected", "corrected"], ["corrected", "propagated"], ["detected", "detected"]]
    assert (result, api.landmarks(fresh, TAKE)[2].states[27]) == (3, "corrected")
    assert "set a row's state to 'corrected'" in result.report.skipped[0]


def test_a_table_from_before_the_scans_were_moved_is_refused(worked, fresh, tmp_path):
    def move(row):
        row.update({column: row[column] and float(row[column]) + 15 for column in ("x", "exported_x")})

    with pytest.raises(FaceGCNError, match="15 mm from the one in 000"):
        api.import_corrections(fresh, rewrite(api.export(worked, tmp_path / "t.csv"), move))


def test_a_custom_points_correction_brings_the_point_to_a_new_project(project, fresh, tmp_path):
    frame, face = project.catalogue.frames()[1], api.landmarks(project, TAKE)[1].points
    mole = anchor_point("mole", "", face[28], estimated_skin(face))
    project.history.apply(edits.add_custom_points(project, [mole]))
    project.history.apply(edits.move_point(frame, mole, face[29], "a", (1, 2)))
    report = api.import_corrections(fresh, api.export(project, tmp_path / "t.csv", scheme="custom")).report
    assert (report.added, report.placed, work_of(fresh)) == (("mole",), 1, work_of(project))


def test_a_sets_table_corrects_that_set(project, tmp_path):
    api.import_landmarks(project, api.export(project, tmp_path / "theirs.csv"))
    table = rewrite(api.export(project, tmp_path / "t.csv", landmark_set="theirs"), nudge(0, "chin"))
    assert api.import_corrections(project, table).report.landmark_set == "theirs"
    assert (len(work_of(project, "theirs")[0]), len(work_of(project)[0])) == (1, 0)


def test_another_tools_file_corrects_only_what_moved_and_leaves_locked_points(worked, tmp_path):
    marks = api.landmarks(worked, TAKE)[1]
    points = marks.points.copy()
    points[[30, 33], 0] += 1
    write_specimens(tmp_path / "a.pp", [Specimen(points, marks.names)])
    result = api.import_corrections(worked, tmp_path / "a.pp", frame=f"{TAKE}/1")
    assert (result, result.report.skipped) == (1, (f"{tmp_path / 'a.pp'}: nose_tip is locked",))


def test_an_edit_to_an_augmented_point_is_named(project, tmp_path):
    table = api.export(project, tmp_path / "t.csv", augmented=True)
    assert api.import_corrections(project, table).report.skipped == ()
    result = api.import_corrections(project, rewrite(table, nudge(0, NAMES[0])))
    assert (result, "augmented points" in result.report.skipped[0]) == (0, True)


def test_a_table_with_the_head_held_still_is_refused(project, tmp_path):
    with pytest.raises(FaceGCNError, match="head held still"):
        api.import_corrections(project, api.export(project, tmp_path / "t.csv", still_head=True))


def test_tables_mark_what_is_assumed_and_end_with_the_sequences_columns(project, tmp_path):
    sequence = project.catalogue.sequence(TAKE)
    project.history.apply(edits.set_frame_rate(sequence, 50))
    project.history.apply(edits.set_attributes(sequence, {"group": "cleft", "State": "Ohio"}))
    header, *rows = api.export(project, tmp_path / "t.csv").read_text().splitlines()
    assert header.startswith(f"{RELEASED_COLUMNS},")
    assert header.endswith(",fps_assumed,unit_assumed,group,scan_State")
    assert {tuple(row.split(",")[-4:]) for row in rows} == {("false", "true", "cleft", "Ohio")}
    api.export(project, tmp_path / "wide.csv", format="wide")
    assert f"{TAKE}/1,Demo02,,Happy,1,false,true,cleft,Ohio" in (tmp_path / "wide_classifiers.csv").read_text()
