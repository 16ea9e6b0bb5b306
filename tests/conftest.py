import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from invented import Invented

from facegcn_gui import api
from facegcn_gui.core.jobs.tuning import one_thread
from facegcn_gui.core.jobs.workers import stop_workers, worker_count
from facegcn_gui.core.project.project import Project
from facegcn_gui.demo.cohort import SyntheticSequence, write_sequence

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
DATA = runpy.run_path(str(ROOT / "benchmarks/generators/__init__.py"))["DATA"]


def pytest_configure():
    """Keep test processes that run side by side from fighting over the cores and the keyboard's focus."""
    if "PYTEST_XDIST_WORKER" not in os.environ:
        return
    worker_count()  # This is remembered, so only training and the commands that tests start are held to one core.
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"
    if "DISPLAY" in os.environ and shutil.which("Xvfb"):
        until_exit, _ = os.pipe()  # The other end closes when this process ends, which stops the server.
        command = "Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 1920x1080x24 2>/dev/null & read -r _; kill $!"
        server = subprocess.Popen(command, shell=True, stdin=until_exit, stdout=subprocess.PIPE)
        os.environ["DISPLAY"] = f":{int(server.stdout.readline())}"


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    for kind in ("DATA", "CACHE", "STATE", "CONFIG"):
        os.environ[f"XDG_{kind}_HOME"] = str(home / kind.lower())
    with one_thread():
        yield
    stop_workers()


@pytest.fixture(autouse=True)
def own_projects(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def real_scans():
    if not (DATA / "scans").is_dir():
        pytest.skip(f"the real scans aren't in {DATA}; see docs/benchmarks.md")
    return DATA / "scans"


@pytest.fixture(scope="session")
def write_cohort():
    """A function that runs the cohort's generator with a folder and options."""
    if not (DATA / "ict-facekit").is_dir():
        pytest.skip(f"the cohort's face model isn't in {DATA}; see docs/benchmarks.md")
    command = [sys.executable, "-B", "-m", "benchmarks.generators.cohort"]
    return lambda folder, *options: subprocess.run([*command, folder, *options], cwd=ROOT, check=True)


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """Three synthetic people, detected. Tests that change it use `project`."""
    folder = tmp_path_factory.mktemp("study")
    for person in range(3):
        for expression, frames in (("Happy", 3 if person else 12), ("Neutral", 1), ("Surprise", 2)):
            write_sequence(SyntheticSequence(folder / "scans", person, expression, frames))
    api.detect(folder / "scans", folder / "study.facegcn")
    return folder


@pytest.fixture
def project_path(study, tmp_path):
    return Path(shutil.copy(study / "study.facegcn", study / f"{tmp_path.name}.facegcn"))


@pytest.fixture
def project(project_path):
    with Project(project_path) as opened:
        yield opened


@pytest.fixture
def invented(tmp_path):
    made = Invented(tmp_path)
    with made.project:
        yield made
