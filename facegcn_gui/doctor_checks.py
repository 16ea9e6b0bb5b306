"""Can this machine detect, and show the window? Qt aborts where it can't start, so it is tried in another process."""

import os
import subprocess
import sys
from dataclasses import dataclass
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from .core.detection.detector import detect_landmarks
from .core.geometry.mesh import Mesh
from .core.jobs.job import Job
from .core.jobs.workers import in_worker
from .demo.cohort import SyntheticSequence, perform
from .demo.heads import makehuman

QT_TRIAL = """
from PySide6 import __version__
from PySide6.QtWidgets import QApplication
print(f"PySide6 {__version__} on {QApplication([]).platformName()}")
"""
OPENGL_TRIAL = """
from facegcn_gui.ui.app import application
from facegcn_gui.ui.stage.viewport import Viewport
app, viewport = application(), Viewport()
viewport.show()
app.processEvents()
facts = viewport.opengl_facts()
viewport.close()
print(facts["OpenGL renderer"], "with OpenGL", facts["OpenGL version"])
"""
SOUND_ERROR_MM = 3.0


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    finding: str
    remedy: str


def has_display() -> bool:
    return sys.platform in ("win32", "darwin") or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def run_checks() -> list[Check]:
    libraries = " ".join(files("facegcn_gui.resources").joinpath("debian-packages.txt").read_text().split())
    remedy = "Reinstall FaceGCN Studio."
    if sys.platform == "linux":
        remedy = f"Install the system libraries; on Debian or Ubuntu: sudo apt-get install {libraries}"
    checks = [_unusable_path() or _detector(remedy)]
    if not has_display():
        return [
            *checks,
            Check("Window", True, "not checked, as there is no display; other commands don't need one", ""),
        ]
    return [
        *checks,
        _trial("Qt", QT_TRIAL, remedy),
        _trial("OpenGL", OPENGL_TRIAL, f"Update the graphics driver. {remedy}"),
    ]


def _unusable_path() -> Check | None:
    """On Windows, MediaPipe can't open its models if their path has a character outside ASCII."""
    package = find_spec("mediapipe")
    if sys.platform != "win32" or not package or not package.origin or package.origin.isascii():
        return None
    finding = f"MediaPipe can't load its models from {Path(package.origin).parent}, as that path isn't plain ASCII"
    return Check("Detector", False, finding, r"Install in a folder whose path has only ASCII, such as C:\facegcn.")


def _detector(remedy: str) -> Check:
    try:
        error = in_worker(_detector_error_mm, job=Job())
    except Exception as problem:  # whatever it is, reporting it is the point
        return Check("Detector", False, " ".join(str(problem).split()), remedy)
    return Check("Detector", error < SOUND_ERROR_MM, f"{error:.1f} mm mean error on a synthetic head", remedy)


def _detector_error_mm() -> float:
    [vertices], skin = perform(SyntheticSequence(Path(), 0, "Neutral", 1))
    found = detect_landmarks(Mesh(vertices, makehuman().triangles, texture=skin)).points
    return float(np.nanmean(np.linalg.norm(found - vertices[makehuman().ibug68], axis=1)))


def _trial(name: str, program: str, remedy: str) -> Check:
    try:
        done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    except subprocess.TimeoutExpired:
        return Check(name, False, "it didn't start within two minutes", remedy)
    lines = (done.stderr if done.returncode else done.stdout).strip().splitlines() or ["it crashed"]
    return Check(name, not done.returncode, lines[-1 if "Traceback" in lines[0] else 0], remedy)
