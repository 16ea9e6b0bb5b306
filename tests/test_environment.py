"""The product works without writable folders, after its source is updated, and with output in a narrow encoding."""

import io
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numba.core.caching import IndexDataCacheFile

import facegcn_gui
from facegcn_gui import doctor_checks
from facegcn_gui.cli.main import main
from facegcn_gui.core.jobs import log
from facegcn_gui.core.project import edits

CALLEE = """
from facegcn_gui.core.geometry.compiled import compiled
@compiled
def inner():
    return {}
"""
CALLER = """
from facegcn_gui.core.geometry.compiled import compiled
import limits
from callee import inner
@compiled
def outer():
    def nested():
        return inner()
    return nested() + limits.LIMIT
"""


@pytest.fixture
def compiled_result(tmp_path, monkeypatch):
    """Writes three small modules, imports them afresh, and gives the result and whether it came from the cache."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")

    def run(inner=1, limit=10):
        sources = {"callee": CALLEE.format(inner), "limits": f"LIMIT = {limit}", "caller": CALLER}
        for name, source in sources.items():
            (tmp_path / f"{name}.py").write_text(source)
        try:
            outer = __import__("caller").outer
            return outer(), bool(outer.stats.cache_hits)
        finally:
            for name in sources:
                sys.modules.pop(name, None)

    return run


def test_compiled_code_follows_functions_and_constants_in_other_files_and_old_code_goes(compiled_result, tmp_path):
    assert [compiled_result(), compiled_result()] == [(11, False), (11, True)]
    files = len(list(tmp_path.glob("__pycache__/*")))
    assert compiled_result(inner=2) == (12, False)
    assert compiled_result(inner=2, limit=20) == (22, False)
    assert len(list(tmp_path.glob("__pycache__/*"))) == files == 4


def test_code_is_compiled_in_memory_where_no_folder_is_writable(compiled_result, tmp_path, monkeypatch):
    (tmp_path / "__pycache__").touch()  # a file in a folder's place stops even an administrator
    monkeypatch.setenv("HOME", os.devnull)
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    assert [compiled_result(), compiled_result()] == [(11, False), (11, False)]


def test_a_full_disk_does_not_stop_compiled_code(compiled_result, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "save", full)
    assert compiled_result() == (11, False)


def test_training_finishes_where_its_checkpoint_can_not_be_written(tmp_path):
    import torch

    from facegcn_gui.core.matching.methods.descent import descend
    from facegcn_gui.core.matching.methods.matcher import Training

    (tmp_path / "cache").touch()
    losses, batch = [], (torch.eye(2), torch.tensor([0, 1]))
    training = Training(lambda done, total, loss: losses.append(loss), checkpoint=tmp_path / "cache/checkpoint")
    descend(torch.nn.Linear(2, 2), lambda _: batch, 5, training)
    assert len(losses) == 5 and (np.diff(losses) < 0).all()


def test_an_error_does_not_point_to_a_log_that_could_not_be_written(tmp_path, monkeypatch):
    monkeypatch.setattr(log, "log_path", lambda: tmp_path / "logs/facegcn.log")
    (tmp_path / "logs").touch()
    assert "couldn't be written" in log.explained(ValueError("odd"))
    (tmp_path / "logs").unlink()
    assert "The detail is in" in log.explained(ValueError("caf\udce9"))
    assert r"caf\udce9" in log.log_path().read_text("utf-8")


@pytest.mark.skipif(os.name == "nt", reason="every Windows user has a home folder")
def test_a_user_without_a_home_folder_gets_the_usual_messages(tmp_path):
    program = (
        "import pwd; pwd.getpwuid = {}.__getitem__\n"
        "from facegcn_gui.cli.main import main; main(['detect', 'absent', '-p', 'study.facegcn'])"
    )
    environment = {name: value for name, value in os.environ.items() if not name.endswith("HOME")}
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=environment, capture_output=True)
    [line] = done.stderr.decode().splitlines()
    assert "absent" in line and "unexpected" not in line


def test_output_in_cp1252_escapes_the_letters_that_it_lacks(invented, monkeypatch):
    project = invented.project
    project.history.apply(edits.relabel(project, invented.sequence, subject="Zo\u00eb Y\u0131ld\u0131z"))
    invented.store()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written := io.BytesIO(), "cp1252", write_through=True))
    assert main(["gallery", str(project.path)]) == 0
    print("caf\udce9")  # a file name whose bytes aren't UTF-8
    assert written.getvalue().decode("cp1252").splitlines() == ["Zo\u00eb Y\\u0131ld\\u0131z/take", "caf\\udce9"]


def test_no_query_needs_a_newer_sqlite_than_3_34():
    source = "".join(path.read_text("utf-8") for path in Path(facegcn_gui.__file__).parent.rglob("*.py"))
    assert (
        re.findall(r"\b(RETURNING|DROP COLUMN|STRICT|(?:RIGHT|FULL) JOIN|MATERIALIZED|unixepoch)\b|->>", source) == []
    )


def test_every_package_and_kind_of_resource_is_listed_for_the_wheel():
    root = Path(__file__).parent.parent
    listed = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    folders = {
        path.parent.relative_to(root) for name in listed["package-dir"].values() for path in (root / name).rglob("*.py")
    }
    names = {
        ".".join(("facegcn_gui", *folder.parts)).replace("facegcn_gui.facegcn_gui", "facegcn_gui") for folder in folders
    }
    assert names == set(listed["packages"])
    kinds = {f"*{path.suffix}" for path in (root / "resources").rglob("*.*")} - {"*.py", "*.pyc", "*.md"}
    assert kinds <= set(listed["package-data"]["*"])


@pytest.mark.parametrize(
    ("platform", "folder", "fails"),
    [("win32", "Zo\u00eb", True), ("win32", "Zoe", False), ("linux", "Zo\u00eb", False)],
)
def test_doctor_names_an_install_path_that_mediapipe_can_not_use(platform, folder, fails, monkeypatch):
    monkeypatch.setattr(doctor_checks, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(doctor_checks, "has_display", lambda: False)
    monkeypatch.setattr(doctor_checks, "in_worker", lambda *_, **__: 1.0)
    monkeypatch.setattr(
        doctor_checks, "find_spec", lambda _: SimpleNamespace(origin=f"/{folder}/mediapipe/__init__.py")
    )
    findings = [check.finding for check in doctor_checks.run_checks() if not check.passed]
    assert [folder in finding for finding in findings] == ([True] if fails else [])
