"""Another matcher's scores and embeddings are evaluated as a built-in one's are, and scores go out and come back."""

import json

import numpy as np
import pytest
from shapes import read_rows

from facegcn_gui import api
from facegcn_gui.cli.main import main
from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.io.tables import write_table
from facegcn_gui.core.jobs.job import Job

LABELS = [f"Demo0{person}/{name}" for person in (1, 2, 3) for name in ("Happy", "Neutral", "Surprise")]
# Each person has their own axis, but Demo02/Surprise lies nearer to Demo03.
VECTORS = np.eye(3).repeat(3, 0) + 0.1
VECTORS[5] = [0.1, 0.5, 0.9]
UNITS = VECTORS / np.linalg.norm(VECTORS, axis=1, keepdims=True)
COSINES = UNITS @ UNITS.T


def table(path, header, rows):
    write_table(path, header, rows)
    return path


def arrays(path, **named):
    np.savez(path, **named)
    return path


def named_rows(names, values):
    return [[name, *row] for name, row in zip(names, values.tolist(), strict=True)]


PAIRS = [[LABELS[a], LABELS[b], COSINES[a, b]] for a in range(9) for b in range(a + 1, 9)]
FILES = {
    "matrix": lambda at: {"scores": table(at / "s.csv", ["", *LABELS], named_rows(LABELS, COSINES))},
    "distances": lambda at: {"scores": table(at / "s.xlsx", ["probe", *LABELS], named_rows(LABELS, 1 - COSINES))},
    "each pair once": lambda at: {"scores": table(at / "s.csv", ["Probe", "Gallery", "Score"], PAIRS)},
    "npz": lambda at: {"scores": arrays(at / "s.npz", scores=COSINES, names=LABELS)},
    "vectors": lambda at: {"embeddings": table(at / "e.csv", ["name", *"xyz"], named_rows(LABELS, VECTORS))},
    "vectors with an index and remarks": lambda at: {
        "embeddings": table(
            at / "e.csv",
            ["Unnamed: 0", "name", *"xyz", "remark"],
            [[100 * index, *row, "checked"] for index, row in enumerate(named_rows(LABELS, VECTORS))],
        )
    },
    "vectors by labels": lambda at: {
        "embeddings": table(
            at / "e.csv",
            ["subject", "sequence", *"xyz"],
            [[*name.split("/"), *row] for name, *row in named_rows(LABELS, VECTORS)],
        )
    },
    "vectors by path": lambda at: {
        "embeddings": arrays(
            at / "e.npz", embeddings=VECTORS, names=[f"D:/data/{one}/000.ply".replace("/", "\\") for one in LABELS]
        )
    },
    "an array each": lambda at: {"embeddings": arrays(at / "e.npz", **dict(zip(LABELS, VECTORS, strict=True)))},
}


@pytest.mark.parametrize("form", FILES)
def test_every_form_of_file_gives_the_same_failure(project, tmp_path, form):
    found = api.evaluate(project, **FILES[form](tmp_path))
    [failure] = [one for one in found.cases if one.rank > 1]
    assert (found.protocol, found.rank1, found.is_imported) == ("cross-emotion", 2 / 3, True)
    assert (found.probe_name(failure), failure.rival) == ("Demo02/Surprise", "Demo03")
    assert failure.margin == pytest.approx(COSINES[5, 4] - COSINES[5, 7], abs=1e-6)
    assert any("distances" in note for note in found.notes) == (form == "distances")


def test_probes_against_a_gallery_are_taken_as_given_and_what_is_lacking_is_named(project, tmp_path):
    rows = named_rows([*LABELS[::3], LABELS[2], "Nobody/Happy"], COSINES[[0, 3, 6, 2, 0]][:, [1, 4]])
    rows[3][2] = ""
    path = table(tmp_path / "s.csv", ["probe", LABELS[1], LABELS[4]], rows)
    found = api.evaluate(project, scores=path, job=Job(on_warning=(warnings := []).append))
    assert (found.protocol, found.rank1, found.summary.unscored, found.summary.stranger_probes) == (
        "as-given",
        2 / 3,
        1,
        1,
    )
    assert ["'Nobody/Happy'" in warnings[0], warnings[1].endswith("misses: Demo01/Surprise")] == [True, True]


@pytest.mark.parametrize(("suffix", "protocol"), [(".csv", "open-set"), (".npz", "open-set"), (".csv", None)])
def test_exported_scores_come_back_with_the_same_figures(project, tmp_path, suffix, protocol):
    api.evaluate(project, "baseline", protocol)
    [first] = api.evaluations(project)
    again = api.evaluate(project, scores=api.export_scores(first, tmp_path / f"scores{suffix}"))
    assert (again.summary, again.details.cmc) == (first.summary, first.details.cmc)
    assert api.compare_evaluations([first, again]).disagreements == []


def test_the_command_line_imports_compares_and_exports(project_path, tmp_path, capsys):
    def run(*arguments):
        assert not main([arguments[0], str(project_path), *map(str, arguments[1:])])
        return capsys.readouterr().out

    run("evaluate", "--export-scores", tmp_path / "best.csv")
    assert [row["genuine"] for row in read_rows(tmp_path / "best.csv")][:3] == ["true", "false", "false"]
    run("evaluate", "--embeddings", FILES["vectors"](tmp_path)["embeddings"])
    found = json.loads(run("evaluations", 1, 2, "--json", "--plots", tmp_path / "both.svg"))
    assert [(one["probe"], one["ranks"]) for one in found["disagreements"]] == [("Demo02/Surprise", [1, 2])]
    assert all(text in (tmp_path / "both.svg").read_text() for text in ("(DET)<", ">2. e.csv, cross-emotion<"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2\n3,4\n", "no header row"),
        ("probe,Demo01\nDemo01/Happy,high\n", "line 2: 'high' isn't a number"),
        ("probe,Demo01\nDemo01/Happy,1\nDemo01/Happy,2\n", "line 3 repeats"),
        ("probe,Demo01\nSomeone,1\n", "none of its names, such as 'Someone'"),
        ("probe,Demo01\n", "no numbers"),
        ("probe,Demo01,Demo02\nDemo01/Happy,1,\nDemo02/Happy,,1\n", "no probe has a score for everyone"),
    ],
)
def test_a_wrong_file_is_named(project, tmp_path, text, cause):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(FaceGCNError, match=cause):
        api.evaluate(project, scores=tmp_path / "s.csv")
