import datetime
import math
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.io import workbooks
from facegcn_gui.core.io.tables import TABLE_SUFFIXES, read_table, write_table


def save_sheets(path, **sheets):
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_a_table_comes_back_as_it_was_written(tmp_path, suffix):
    rows = [["007", -1.25, True, math.nan], ["=1+1", 3, False, "'=a, b"]]
    write_table(tmp_path / f"a{suffix}", ["Subject", "x", "ok", "Affected Side"], rows)
    table = read_table(tmp_path / f"a{suffix}", ["subject"])
    assert table.spelling["affected side"] == "Affected Side"
    assert list(table) == [
        (2, {"subject": "007", "x": "-1.25", "ok": "true", "affected side": ""}),
        (3, {"subject": "=1+1", "x": "3", "ok": "false", "affected side": "'=a, b"}),
    ]


def test_a_workbook_holds_text_as_text_and_numbers_as_numbers(tmp_path):
    write_table(tmp_path / "a.xlsx", ["=a", "b", "c"], [["=SUM(1)", 1.5, "#N/A"]])
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active for cell in row]
    assert [(cell.value, cell.data_type) for cell in cells[3:]] == [("=SUM(1)", "s"), (1.5, "n"), ("#N/A", "s")]
    assert cells[0].data_type == "s"


def test_the_sheet_with_the_table_is_found_and_dates_read_as_typed(tmp_path):
    data = [["My study"], [], ["Subject", "Session"], ["P01", datetime.datetime(2026, 3, 1)], ["P02"]]
    assert list(read_table(save_sheets(tmp_path / "a.xlsx", notes=[["Read me"]], data=data), ["subject"])) == [
        (4, {"subject": "P01", "session": "2026-03-01"}),
        (5, {"subject": "P02", "session": ""}),
    ]
    with pytest.raises(FaceGCNError, match="sheets 'one' and 'two' both hold a table"):
        read_table(save_sheets(tmp_path / "b.xlsx", one=data, two=data), ["subject"])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"name\nA\n", "no header row with the columns subject"),
        ("a.csv", b"subject\nA,B\n", "line 2 has more cells"),
        ("a.csv", "subject\nA\n".encode("utf-16"), "CSV UTF-8"),
        ("a.xlsx", b"subject\nA\n", "not an Excel workbook"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FaceGCNError, match=f"{name}: .*{cause}"):
        list(read_table(tmp_path / name, ["subject"]))


def test_more_rows_than_excel_opens_are_refused_and_leave_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_ROWS", 2)
    with pytest.raises(FaceGCNError, match=r"use \.csv"):
        write_table(tmp_path / "a.xlsx", ["a"], [[1], [2]])
    assert list(tmp_path.iterdir()) == []


def test_a_damaged_workbook_is_refused_or_is_sound(tmp_path):
    write_table(tmp_path / "a.xlsx", ["subject"], [["A"]])
    clean = (tmp_path / "a.xlsx").read_bytes()

    @settings(max_examples=40)
    @given(st.integers(0, len(clean)), st.binary(min_size=1, max_size=4))
    def check(start, noise):
        (tmp_path / "a.xlsx").write_bytes(clean[:start] + noise + clean[start + len(noise) :])
        with suppress(FaceGCNError):
            assert list(read_table(tmp_path / "a.xlsx", ["subject"])) == [(2, {"subject": "A"})]

    check()
