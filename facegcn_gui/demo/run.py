"""The demo's job: generate, detect and enrol, for the window or into a folder."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

from PIL import Image
from platformdirs import user_data_path

from ..core.exchange.export import Choice, export_landmarks
from ..core.io.atomic import replacing
from ..core.jobs.job import Job
from ..core.jobs.workers import each_in_parallel
from ..core.matching.identify import Identification, identify
from ..core.project.adding import add_recordings
from ..core.project.annotations import annotations
from ..core.project.project import Project
from ..core.project.records import Frame, Sequence
from ..core.workflows.detect import detect_frames
from ..core.workflows.portraits import portrait
from .clinic import patient_sequences, set_up_clinic, write_patients_table
from .cohort import PEOPLE, demo_sequences, write_sequence
from .planting import plant_failure

PORTRAIT_PIXELS = 320
METHODS = ("best", "facegcn", "pls")


def default_folder() -> Path:
    return user_data_path("facegcn") / "demo"


def start_demo(folder: Path) -> tuple[Project, Sequence]:
    """The demo's project with its first sequence, which is enough to open the window."""
    first = demo_sequences(folder / "scans")[0]
    write_sequence(first)
    project = Project(folder / "demo.facegcn", create=True)
    add_recordings(project, [first.recording], confirmed=True)
    return project, project.catalogue.sequences()[0]


def fill_demo(
    project: Project,
    job: Job,
    *,
    people: int = PEOPLE,
    wanted: Callable[[], Iterable[Frame]] = tuple,
    on_frame: Callable[[Frame], None] | None = None,
    methods: tuple[str, ...] = METHODS,
) -> list[Identification]:
    """Add the other people and the patient, detect on everything, and identify the first sequence with each method."""
    scans, first = project.path.parent / "scans", project.catalogue.sequences()[0]
    everything = demo_sequences(scans, people) + patient_sequences(scans)
    detect_frames(project, project.catalogue.frames(first), job=job, wanted=wanted, on_frame=on_frame)
    for take, _ in each_in_parallel(write_sequence, everything, job, "Making heads"):
        add_recordings(project, [take.recording], confirmed=True)
    detect_frames(project, job=job, wanted=wanted, on_frame=on_frame)
    plant_failure(project)
    set_up_clinic(project)
    return [identify(project, first, method, job=job) for method in methods]


def run_headless(folder: str | Path, *, people: int = PEOPLE, job: Job | None = None) -> list[Identification]:
    """Writes the scans, demo.facegcn, landmarks.csv, measurements.csv, matches.json, people.png and expressions.png."""
    folder, job = Path(folder), job or Job()
    project, first = start_demo(folder)
    with project:
        matches = fill_demo(project, job, people=people)
        export_landmarks(project, folder / "landmarks.csv", Choice(project.settings.scheme("ibug68")), job)
        write_patients_table(project, folder / "measurements.csv", job)
        with replacing(folder / "matches.json") as temporary:
            temporary.write_text(json.dumps({match.method: match.as_json() for match in matches}, indent=2))
        everyone = project.catalogue.sequences()
        _write_sheet(project, [one for one in everyone if one.name == "Neutral"], folder / "people.png")
        _write_sheet(project, [one for one in everyone if one.subject == first.subject], folder / "expressions.png")
    return matches


def _write_sheet(project: Project, sequences: list[Sequence], path: Path, columns: int = 4) -> None:
    sheet = Image.new("RGB", (columns * PORTRAIT_PIXELS, -(-len(sequences) // columns) * PORTRAIT_PIXELS))
    for place, sequence in enumerate(sequences):
        frames = annotations(project, sequence)
        picture = portrait(frames[len(frames) // 2], PORTRAIT_PIXELS, with_landmarks=True)
        sheet.paste(picture, (place % columns * PORTRAIT_PIXELS, place // columns * PORTRAIT_PIXELS))
    with replacing(path) as temporary:
        sheet.save(temporary)
