import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from invented import Invented

from facegcn_gui import api
from facegcn_gui.core.jobs.tuning import one_thread
from facegcn_gui.core.jobs.workers import stop_workers
from facegcn_gui.core.project.project import Project
from facegcn_gui.demo.cohort import SyntheticSequence, write_sequence

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parent.parent.parent / "shared"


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
    if not (SHARED / "data/scans").is_dir():
        pytest.skip("the real scans in ../shared/data/scans aren't here")
    return SHARED / "data/scans"


@pytest.fixture(scope="session")
def cohort_tool():
    if not (SHARED / "tools/cohort.py").is_file():
        pytest.skip("the cohort's generator, ../shared/tools/cohort.py, isn't here")
    return SHARED / "tools/cohort.py"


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
