"""Find a project's scans again after they have been moved, renamed or swapped. Work follows the content."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from ..errors import ScanError
from ..geometry.fingerprint import axis_alignments, find_move
from ..geometry.surface import Surface
from ..io.scans.formats import read_scan
from ..jobs.job import Job
from .history import Change
from .project import Project
from .records import Frame
from .regrouping import dropping_empty, moving
from .scan_loading import is_in_place
from .scan_version import file_digest, file_size

MAX_FOLDERS_TRIED, MAX_FRAMES_TRIED = 3, 3  # by their surfaces, for each folder that has gone


def find_moved_scans(project: Project, others: list[Path], job: Job) -> dict[Frame, Path]:
    """The frames whose scans are now at another path: one of `others`, or another frame's."""
    frames = project.catalogue.frames()
    suspects = [frame for frame in frames if not frame.version.looks_unchanged(frame.path)]
    lost, overwritten = list[Frame](), list[Frame]()
    for done, frame in enumerate(suspects):
        job.report("Checking scans", done, len(suspects))
        if not frame.path.exists():
            lost.append(frame)
        elif frame.version.file_digest and not _holds(frame.path, frame):
            overwritten.append(frame)
    earlier = project.catalogue.frames(set_aside=True) if overwritten else []
    found = _by_content([*lost, *overwritten, *earlier], [*others, *(frame.path for frame in overwritten)], job)
    # A scan that was saved over its own file stays there, even if a backup of what it held has been kept.
    claimed, free = set(found.values()), set(others)
    stayed = {frame for frame in overwritten if frame.path not in claimed} | set(earlier)
    found = {frame: path for frame, path in found.items() if not (frame in stayed and path in free)}
    unclaimed = sorted(free - set(found.values()))
    return found | _by_name(project, [frame for frame in lost if frame not in found], unclaimed, found, job)


def relinking(project: Project, moved: dict[Frame, Path], numbers: dict[Path, int]) -> Iterator[Change]:
    """The changes that point frames at their new paths. `numbers` are the frame numbers that the new names give.

    A frame that moves to another's file takes that one's place in the study, unless the other is only its duplicate.
    """
    catalogue, places, displaced = project.catalogue, dict[Frame, tuple[int, int]](), list[Frame]()
    for frame, path in moved.items():
        for owner in catalogue.frames_at(path):
            if not owner.version.looks_unchanged(path) and owner != frame:
                places[frame] = owner.sequence_id, owner.number
            displaced += [] if owner in moved else [owner]
    places |= _renumbered(
        project, {frame: path for frame, path in moved.items() if frame not in places}, numbers, places
    )
    places = _without_clashes(project, places, displaced)
    # Work that was set aside comes back only if it has a place to come to.
    moved = {frame: path for frame, path in moved.items() if frame in places or catalogue.frame(frame.id)}
    yield from moving(project, places)
    for frame, path in moved.items():
        yield Change("frames", {"id": frame.id}, {"path": catalogue.stored(path), "set_aside": False})
    for frame in displaced:
        yield from project.scans.retiring(frame)
    yield from dropping_empty(project, {frame.sequence_id for frame in (*moved, *displaced)})


def common_ending(first: Path, second: Path) -> int:
    """How many parts two paths share at their ends."""
    pairs = zip(reversed(first.parts), reversed(second.parts), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _holds(path: Path, frame: Frame) -> bool:
    return file_size(path) == frame.version.size and file_digest(path) == frame.version.file_digest


def _by_content(frames: list[Frame], paths: list[Path], job: Job) -> dict[Frame, Path]:
    """Of identical files, each frame takes the one whose path is most like its old one."""
    by_digest = defaultdict[str, list[Frame]](list)
    for frame in frames:
        if frame.version.file_digest:
            by_digest[frame.version.file_digest].append(frame)
    sizes = {frame.version.size for frame in frames}
    paths, pairs = [path for path in paths if by_digest and file_size(path) in sizes], list[tuple[Frame, Path]]()
    for done, path in enumerate(paths):
        job.report("Recognising scans", done, len(paths))
        pairs += [(frame, path) for frame in by_digest.get(file_digest(path), ())]
    found, taken = {}, set()
    for frame, path in sorted(pairs, key=lambda pair: -common_ending(pair[0].path, pair[1])):
        if frame not in found and path not in taken:
            found[frame] = path
            taken.add(path)
    return found


def _by_name(
    project: Project, lost: list[Frame], paths: list[Path], found: dict[Frame, Path], job: Job
) -> dict[Frame, Path]:
    """For scans that were saved again as well as moved, or whose content the project doesn't know.

    A name alone proves nothing. It counts in the scan's own folder, in one that its neighbours have gone to, and in
    one where a scan from that folder has the same surface.
    """
    free = {(path.parent, path.stem): path for path in paths}
    by_stem, by_folder = defaultdict[str, list[Path]](list), defaultdict[Path, list[Frame]](list)
    for path in paths:
        by_stem[path.stem].append(path)
    for frame in lost:
        by_folder[frame.path.parent] += [frame] if frame.path.stem in by_stem else []
    followed = Counter((frame.path.parent, path.parent) for frame, path in found.items())
    homes, relinked = {old: new for (old, new), _ in reversed(followed.most_common())}, dict[Frame, Path]()
    for done, (folder, frames) in enumerate(by_folder.items()):
        job.report("Recognising scans", done, len(by_folder))
        here = {frame: free.pop(key) for frame in frames if (key := (folder, frame.path.stem)) in free}
        frames = [frame for frame in frames if frame not in here]
        candidates = {
            frame: [one for one in by_stem[frame.path.stem] if (one.parent, one.stem) in free]
            for frame in frames[:MAX_FRAMES_TRIED]
        }
        home = homes.get(folder) or _home_by_surface(project, candidates)
        relinked |= here | {
            frame: free.pop(key) for frame in frames if home and (key := (home, frame.path.stem)) in free
        }
    return relinked


def _home_by_surface(project: Project, candidates: dict[Frame, list[Path]]) -> Path | None:
    for frame, paths in candidates.items():
        likeliest = sorted(
            paths,
            key=lambda path: (-common_ending(frame.path.parent, path.parent), file_size(path) != frame.version.size),
        )
        for path in likeliest[:MAX_FOLDERS_TRIED]:
            if _has_surface_of(project, frame, path):
                return path.parent
    return None


def _has_surface_of(project: Project, frame: Frame, path: Path) -> bool:
    known = project.scans.surfaces(frame.sequence_id)[frame.id]
    if not len(known.points):  # nothing was ever read from it, so its size and its date must do
        return bool(frame.version.stamp) and frame.version.looks_unchanged(path)
    with suppress(ScanError):
        surface = Surface(mesh := read_scan(path))
        starts = () if known.fingerprint is None else axis_alignments(known.fingerprint, mesh)
        return is_in_place(frame, known, surface) or bool(find_move(known.points, surface, known.mm_per_unit, starts))
    return False


def _renumbered(
    project: Project, moved: dict[Frame, Path], numbers: dict[Path, int], placed: dict[Frame, tuple[int, int]]
) -> dict[Frame, tuple[int, int]]:
    """Frames whose files have been renamed take the numbers in their new names, unless two would then share one."""
    renamed, places = defaultdict[int, dict[Frame, tuple[int, int]]](dict), dict[Frame, tuple[int, int]]()
    for frame, path in moved.items():
        if path in numbers and path.stem != frame.path.stem:
            renamed[frame.sequence_id][frame] = frame.sequence_id, numbers[path]
    for id, own in renamed.items():
        frames = project.catalogue.frames(project.catalogue.sequence(id))
        after = {frame: (id, frame.number) for frame in frames} | placed | own
        if len(frames) > 1 and len(set(after.values())) == len(after):
            places |= own
    return places


def _without_clashes(
    project: Project, places: dict[Frame, tuple[int, int]], displaced: list[Frame]
) -> dict[Frame, tuple[int, int]]:
    """A frame stays where it is in the study if the place that it would take is not vacated."""
    sequences = [project.catalogue.sequence(id) for id in {id for id, _ in places.values()}]
    present = {frame for one in sequences for frame in project.catalogue.frames(one)} - set(displaced)
    while True:
        taken = {(frame.sequence_id, frame.number) for frame in present if frame not in places}
        if taken.isdisjoint(places.values()):
            return places
        places = {frame: place for frame, place in places.items() if place not in taken}
