import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import ANY

import numpy as np
import pytest
from PIL import Image
from shapes import apart, head, read_rows, sheet, write_obj

import facegcn_gui
from facegcn_gui.cli import commands
from facegcn_gui.cli.main import main
from facegcn_gui.demo.run import run_headless


@pytest.fixture
def facegcn(capsys, monkeypatch):
    monkeypatch.setattr(commands, "stop_workers", lambda: None)  # starting them afresh takes seconds

    def run(*arguments):
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run


def test_a_lone_scan_is_detected_and_exported_in_its_own_unit_with_no_display_and_no_noise(tmp_path):
    mesh, truth = head()
    write_obj(mesh.scaled(0.001), tmp_path / "visitor.obj")
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    for command in ("detect visitor.obj -p p.facegcn", "export p.facegcn -o out.csv --augmented"):
        program = [sys.executable, "-c", "import sys; from facegcn_gui.cli.main import main; sys.exit(main())"]
        done = subprocess.run(program + command.split(), cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0
        assert all(line.startswith(("Detecting", "Exporting")) for line in done.stderr.splitlines())
    rows = read_rows(tmp_path / "out.csv")
    assert {(row["subject"], row["sequence"], row["frame"], row["unit"]) for row in rows} == {
        ("visitor", "visitor", "0", "m")
    }
    assert [row["state"] for row in rows] == ["detected"] * 68 + ["augmented"] * 37
    assert apart([[1000 * float(row[axis]) for axis in "xyz"] for row in rows[27:68]], truth[27:]).mean() < 1.5


def test_identify_prints_json_or_a_table(facegcn, project_path):
    status, out, _ = facegcn("identify", project_path, "Demo03/Happy", "--method", "pls", "--json")
    answer = json.loads(out)
    assert (status, answer["decision"], set(answer["candidates"][0])) == (0, "Demo03", {"subject", "score"})
    assert "1     Demo03" in facegcn("identify", project_path, "Demo03/Happy", "--method", "pls")[1]


def test_train_writes_a_model_that_identify_uses(facegcn, project_path, tmp_path):
    assert "9 sequences of 3 people" in facegcn("train", project_path, "--method", "pls", "-o", tmp_path / "model")[1]
    assert (
        "PLS on detected landmarks, against 9"
        in facegcn("identify", project_path, "Demo03/Happy", "--model", tmp_path / "model")[1]
    )


def test_evaluate_and_explain_print_json_and_write_pictures(facegcn, project_path, tmp_path):
    record = json.loads(facegcn("evaluate", project_path, "--json", "--plots", tmp_path / "plots.png")[1])
    assert (record["rank1"], record["method"], Image.open(tmp_path / "plots.png").width) == (1, "best", 1650)
    assert json.loads(facegcn("evaluations", project_path, 1, "--json")[1]) == record
    assert facegcn("gallery", project_path, "--remove", "Demo02")[1].count("\n") == 6
    [cause] = json.loads(facegcn("explain", project_path, "Demo02/Happy", "--json")[1])["causes"]
    assert (cause["code"], cause["frames"], cause["landmarks"]) == ("not-enrolled", [], [])
    assert facegcn("identify", project_path, "Demo02/Happy")[1].startswith("Demo02/Happy: unknown")


def test_an_unexpected_error_is_one_line_and_its_traceback_is_in_the_log(facegcn, project_path, monkeypatch):
    monkeypatch.setattr(commands.api, "review", lambda *_, **__: 1 / 0)
    status, _, error = facegcn("review", project_path)
    assert (status, error.count("\n"), "Traceback" in error) == (1, 1, False)
    assert "ZeroDivisionError" in Path(error.split("is in ")[1].strip()).read_text()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("detect absent -p new.facegcn", "absent: no such file"),
        ("detect flat.obj -p new.facegcn", "flat.obj: no face was found"),
        ("detect flat.obj -p flat.obj", "flat.obj: that is a name for a scan"),
        ("export absent.facegcn -o out.csv", "absent.facegcn: no such project"),
        ("export PROJECT -o flat.obj", "flat.obj: the name must end in .csv"),
        ("export PROJECT -o out.csv --scheme dlib", "no scheme 'dlib'"),
        ("identify PROJECT Nobody/Happy", "no sequence 'Nobody/Happy'"),
        ("identify PROJECT Demo01/Happy --method magic", "no method 'magic'"),
        ("identify PROJECT Demo01/Happy --model flat.obj", "flat.obj: not a model"),
        ("evaluate PROJECT --report flat.obj", "flat.obj: the name must end in .html"),
        ("verify PROJECT Demo01/Happy Demo02/Happy --method pls", "no threshold"),
        ("gallery PROJECT --remove Nobody", "no sequence 'Nobody'"),
        ("evaluations PROJECT 3", "no evaluation number 3"),
        ("reproduce eigenfaces . -p new.facegcn", "no paper 'eigenfaces'"),
        ("open absent", "absent: no such file"),
    ],
)
def test_bad_input_exits_with_one_line(facegcn, project_path, tmp_path, monkeypatch, command, message):
    monkeypatch.chdir(tmp_path)
    write_obj(sheet(), tmp_path / "flat.obj")
    status, out, error = facegcn(*(project_path if word == "PROJECT" else word for word in command.split()))
    [line] = (line for line in error.splitlines() if not line.startswith("Detecting"))
    assert (status, out) == (1, "")
    assert message in line


def test_doctor_passes_here_and_names_the_mend_when_qt_cannot_start(facegcn, monkeypatch):
    status, out, _ = facegcn("doctor")
    assert (status, out.count("ok ")) == (0, 3), out
    monkeypatch.setenv("QT_QPA_PLATFORM", "absent")
    status, out, _ = facegcn("doctor")
    assert status == 1
    assert "PROBLEM Qt" in out
    assert "apt-get install" in out


def test_the_headless_demo_writes_its_results(tmp_path):
    run_headless(tmp_path, people=2)
    matches = json.loads((tmp_path / "matches.json").read_text())
    assert {method: match["decision"] for method, match in matches.items()} == dict.fromkeys(
        ("best", "facegcn", "pls"), "Demo01"
    )
    assert len({(row["subject"], row["sequence"]) for row in read_rows(tmp_path / "landmarks.csv")}) == 17
    peaks = {
        (row["session"], row["measurement"]): float(row["peak"]) for row in read_rows(tmp_path / "measurements.csv")
    }
    for point in ("mouth_corner", "cheek"):
        shares = [
            peaks[visit, f"displacement:left_{point}"] / peaks[visit, f"displacement:right_{point}"]
            for visit in ("visit1", "visit2")
        ]
        assert shares == pytest.approx([0.2, 0.75], abs=0.12)
    assert np.asarray(Image.open(tmp_path / "expressions.png"))[:320, :320].std() > 20


def test_every_public_name_resolves():
    assert all(callable(getattr(facegcn_gui, name)) for name in facegcn_gui.__all__)


def test_the_window_imports_neither_torch_nor_mediapipe():
    program = "import sys, facegcn_gui.ui.app; print({'torch', 'mediapipe', 'cv2', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_import_review_and_compare(facegcn, invented, tmp_path):
    invented.detected[10, 30] += (0, 9, 0)
    invented.store()
    path = invented.project.path
    worst = json.loads(facegcn("review", path, "--json")[1])[0]
    assert [worst[key] for key in ("subject", "sequence", "frame", "index", "reason")] == [
        "A",
        "take",
        10,
        30,
        ANY,
    ]
    assert "nose tip jumped" in " ".join(facegcn("review", path)[1].splitlines()[1].split())
    (tmp_path / "in.csv").write_text(
        "subject,sequence,frame,index,x,y,z\nA,take,10,30,{},{},{}".format(*invented.truth[10, 30])
    )
    assert facegcn("import", path, tmp_path / "in.csv", "--corrections")[0] == 0
    assert max((entry["score_mm"] for entry in json.loads(facegcn("review", path, "--json")[1])), default=0) < 2
    assert json.loads(facegcn("compare", path, "--json")[1])[0]["mean_mm"] == pytest.approx(9, abs=0.5)


def test_the_manuals_python_example_runs(study, tmp_path):
    example = "".join(
        re.findall("```python(.*?)```", (Path(__file__).parent.parent / "docs/python.md").read_text(), re.S)
    )
    (tmp_path / "example.py").write_text(example)
    (tmp_path / "scans").symlink_to(study / "scans")
    printed = subprocess.check_output([sys.executable, "example.py"], cwd=tmp_path, text=True).splitlines()
    assert (printed[0], printed[1].split()[0], printed[-2].split()[0], printed[-1]) == (
        "27 []",
        "pronasale",
        "Demo02",
        "1.0 0.0",
    )


def test_a_command_that_is_killed_leaves_no_noise(study, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONWARNINGS", raising=False)
    command = [sys.executable, "-m", "facegcn_gui", "detect", study / "scans", "-p", tmp_path / "p.facegcn"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as running:
        while running.poll() is None and not (tmp_path / "p.facegcn").exists():  # its workers start before that
            time.sleep(0.01)
        running.terminate()
        assert [line for line in running.stderr if not line.startswith("Detecting")] == []
    assert running.returncode == -signal.SIGTERM
