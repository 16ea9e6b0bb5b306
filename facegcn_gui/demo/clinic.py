"""The demo's patient, who is scanned at two visits, and a clinic's own scheme and measurements."""

from pathlib import Path

from ..core.jobs.job import Job
from ..core.landmarks.schemes import Point, Scheme, built_in_scheme
from ..core.measuring.definitions import parse
from ..core.measuring.resolving import Resolver
from ..core.measuring.saved import add_measurements, saved_definitions
from ..core.measuring.study import measure_study
from ..core.measuring.tables import write_results
from ..core.project.project import Project
from ..core.project.records import DETECTED
from ..core.project.scheme_edits import save_scheme
from .cohort import PEOPLE, SyntheticSequence, Visit

PATIENT, SCHEME = "Patient", "smile study"
FRAMES = {"Happy": 12, "Angry": 3}
# The left side is weak and swollen at first, and has mostly recovered by the second visit.
VISITS = (Visit(PATIENT, "visit1", left_strength=0.2, swelling_mm=4), Visit(PATIENT, "visit2", 0.75, 0))
DETECTED_POINTS = (19, 24, 48, 54, 51, 57)
# These are on the left of the average face, in millimetres. No detector finds them, so they follow the tracked skin.
SKIN_POINTS = {
    "cheek": ("The fullest part of the cheek", (41.0, 1.0, 5.0)),
    "smile_line": ("The middle of the fold from the nose to the mouth", (30.0, -28.0, 12.0)),
}
MEASUREMENTS = (
    "displacement:left_mouth_corner",
    "displacement:right_mouth_corner",
    "displacement:left_cheek",
    "displacement:right_cheek",
)


def patient_sequences(folder: Path) -> list[SyntheticSequence]:
    return [SyntheticSequence(folder.resolve(), PEOPLE, *take, visit) for visit in VISITS for take in FRAMES.items()]


def set_up_clinic(project: Project) -> None:
    """Add the scheme and the measurements. A second call changes nothing."""
    if SCHEME in project.settings.schemes():
        return
    history = project.history
    with history.together():
        history.write(save_scheme(project, "", _scheme()).changes)
        history.write(add_measurements(project, map(parse, MEASUREMENTS), Resolver(project)).changes)


def write_patients_table(project: Project, path: Path, job: Job) -> None:
    measurements, _ = Resolver(project).resolve_all(saved_definitions(project))
    smiles = [one for one in project.catalogue.sequences() if (one.subject, one.name) == (PATIENT, "Happy")]
    write_results(measure_study(project, smiles, measurements, DETECTED, job), path)


def _scheme() -> Scheme:
    points = [built_in_scheme("ibug68").points[number] for number in DETECTED_POINTS]
    for name, (definition, place) in SKIN_POINTS.items():
        left = Point(f"left_{name}", definition, at=(place,))
        points += [left.mirrored(f"right_{name}"), left]
    return Scheme(SCHEME, tuple(points))
