"""The typed result of an evaluation, its stored record, and its figures at the edges."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from facegcn_gui.core.evaluation.metrics import Attempt, details, summary
from facegcn_gui.core.evaluation.result import Evaluation
from facegcn_gui.core.matching.sampling import FrameSelection
from facegcn_gui.core.reports.charts import write_plots


def attempt(sequence, subject, scores, gallery=("A", "B")):
    scores = None if scores is None else np.array(scores)
    return Attempt(0, FrameSelection(sequence), subject, "happy", np.nan, False, list(gallery), scores, None)


@pytest.fixture
def stored():
    fixture = Path(__file__).parent / "fixtures/format-2.facegcn"
    with closing(sqlite3.connect(f"{fixture.as_uri()}?immutable=1", uri=True)) as database:
        [[stored]] = database.execute("SELECT json FROM evaluations")
    return stored


def test_a_project_whose_file_name_is_not_text_can_be_plotted(stored, tmp_path):
    evaluation = Evaluation.from_record(1, json.loads(stored) | {"data_set": "caf\udce9.facegcn"})
    write_plots([evaluation], tmp_path / "plots.svg")
    assert r"caf\udce9.facegcn" in (tmp_path / "plots.svg").read_text("utf-8")


def test_a_released_record_is_written_back_letter_for_letter(stored):
    evaluation = Evaluation.from_record(1, json.loads(stored))
    assert json.dumps(evaluation.record) == stored
    assert (evaluation.summary.probes, evaluation.cases[0].probe) == (6, FrameSelection(9, "all"))


def test_the_interval_is_wilsons_for_one_person_and_wider_where_misses_gather_on_one():
    one_person = [attempt(at, "A", [at < 81, 0.5]) for at in range(100)]
    assert summary(one_person, 0.01).rank1_interval == pytest.approx((0.7222, 0.8749), abs=1e-4)
    two_people = [attempt(at, "AB"[at % 2], [1, 0]) for at in range(100)]
    assert summary(two_people, 0.01).rank1_interval == (0, 1)


def test_more_frames_of_the_same_sequences_do_not_narrow_the_interval():
    once = [attempt(at, "A", [at < 8, 0.5]) for at in range(10)]
    assert summary(once * 7, 0.01).rank1_interval == summary(once, 0.01).rank1_interval


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("attempts", "eer"),
    [
        ([attempt(0, "A", None)], 1),
        ([attempt(0, "C", [0.2, 0.1])], 1),
        ([attempt(0, "A", [0.9], "A"), attempt(1, "A", None, "A")], 0.5),
    ],
    ids=["nothing scored", "no genuine pair", "no impostor pair"],
)
def test_the_roc_is_defined_without_one_kind_of_pair(attempts, eer):
    assert summary(attempts, 0.01).eer == eer
    assert details(attempts).roc.true_accepts[-1] == 1 - eer
