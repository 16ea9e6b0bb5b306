"""Say in a few lines how a project's scans were understood."""

from collections import Counter, defaultdict
from pathlib import Path

from ..detection.detector import DETECTOR_VERSION
from ..io.units import UNKNOWN_UNIT
from ..project.earlier_detections import count_outdated
from ..project.project import Project
from ..project.records import ASSUMED_FPS, Sequence
from ..wording import counted

MAX_PEOPLE, MAX_SEQUENCES, MAX_FILES = 8, 6, 12  # that are named


def overview(project: Project, left_out: list[tuple[Path, str]]) -> list[str]:
    """The people, sessions, sequences and frames; the unit and the rate; and the files that were left out."""
    sequences, people = project.catalogue.sequences(), defaultdict[str, list[Sequence]](list)
    frames = {id: tally.frames for id, tally in project.catalogue.tallies().items()}
    for sequence in sequences:
        people[sequence.subject].append(sequence)
    counts = [
        counted(len(people), "person", "people"),
        counted(len({(one.subject, one.session) for one in sequences}), "session"),
        counted(len(sequences), "sequence"),
        counted(sum(frames.values()), "frame"),
    ]
    lines = [", ".join(counts)]
    for subject, own in list(people.items())[:MAX_PEOPLE]:
        names = [_described(one, frames.get(one.id, 0)) for one in own]
        lines.append(f"  {subject}: {_first(names, MAX_SEQUENCES)}")
    if len(people) > MAX_PEOPLE:
        lines.append(f"  and {counted(len(people) - MAX_PEOPLE, 'more person', 'more people')}")
    lines += _kinds("Unit", [_unit(one) for one in sequences if one.unit])
    lines += _kinds("Frame rate", [_rate(one) for one in sequences if frames.get(one.id, 0) > 1])
    return lines + _left_out(left_out)


def detector_notice(project: Project) -> list[str]:
    """One line if a better detector is available than the one that found some of the project's landmarks."""
    outdated = counted(count := count_outdated(project, DETECTOR_VERSION), "frame")
    advice = "detecting again keeps corrections, and can be undone"
    return [f"A better detector is available than the one that landmarked {outdated}; {advice}"] if count else []


def _described(sequence: Sequence, frames: int) -> str:
    name = sequence.label.removeprefix(f"{sequence.subject}/")
    return f"{name} ({counted(frames, 'frame')})" if frames > 1 else name


def _unit(sequence: Sequence) -> str:
    if not sequence.has_millimetres:
        return "unknown, so lengths are in the files' own"
    if sequence.unit == UNKNOWN_UNIT:
        return f"{sequence.mm_per_unit:.4g} mm"
    return f"{sequence.unit}, judged by the size of the face" if sequence.unit_assumed else sequence.unit


def _rate(sequence: Sequence) -> str:
    return f"assumed to be {ASSUMED_FPS:g} a second" if sequence.fps_assumed else f"{sequence.fps:g} a second"


def _kinds(title: str, values: list[str]) -> list[str]:
    counts = Counter(values).most_common()
    kinds = [f"{value} ({counted(count, 'sequence')})" if len(counts) > 1 else value for value, count in counts]
    return [f"{title}: {'; '.join(kinds)}"] if kinds else []


def _left_out(files: list[tuple[Path, str]]) -> list[str]:
    """Many files with one reason share a line."""
    by_reason = defaultdict[str, list[str]](list)
    for path, reason in files:
        by_reason[reason].append(str(path))
    limit = max(MAX_FILES // max(len(by_reason), 1), 1)
    lines = [f"  {_first(paths, limit)}: {reason}" for reason, paths in by_reason.items()]
    if len(lines) > MAX_FILES:
        lines[MAX_FILES:] = [f"  and others, for {len(lines) - MAX_FILES} more reasons"]
    return [f"Left out: {counted(len(files), 'file')}", *lines] if files else []


def _first(items: list[str], limit: int) -> str:
    return ", ".join(items[:limit]) + (f" and {len(items) - limit:,} more" if len(items) > limit else "")
