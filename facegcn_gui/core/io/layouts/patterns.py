"""Label scans by a pattern that names the parts of their paths, such as `{subject}/{sequence}_{frame}`."""

import re
from collections import defaultdict
from pathlib import Path

from ...errors import ScanError
from ..scans.formats import READERS
from .files import Listing
from .names import without
from .recordings import FoundScans, Recording
from .series import MAX_FRAME_DIGITS
from .vocabulary import MESH_FOLDERS
from .words import DATE

FIELD = re.compile(r"(\{[^{}]*\}|\*)")
FIELD_NAME = re.compile(r"\w[\w -]*")
LABELS = ("subject", "session", "sequence", "frame")
IGNORED = "*"
MAX_PATTERN_LENGTH = 500


class Pattern:
    """A checked pattern. Raises `ScanError`, naming the mistake, if it is not valid."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.fields: list[str] = []  # one for each group of the regular expression
        if len(text) > MAX_PATTERN_LENGTH:
            raise ScanError(f"The layout is longer than the limit of {MAX_PATTERN_LENGTH} characters")
        path = text.strip().replace("\\", "/").removeprefix("./")
        if path.lower().endswith(tuple(READERS)):
            path = path.rpartition(".")[0]
        self.regex = re.compile("/".join(self._part(part) for part in path.split("/")), re.ASCII)
        if set(self.fields) <= {IGNORED}:
            raise self._error("names no field, such as {subject}")

    def _error(self, problem: str) -> ScanError:
        return ScanError(f"The layout {self.text} {problem}")

    def _field(self, text: str) -> str:
        name = text.strip("{}").strip()
        if name in ("", IGNORED):
            return IGNORED
        if not FIELD_NAME.fullmatch(name):
            raise self._error(f"has the field {text}, but a field holds only a name, as in {{frame}}")
        return name.lower() if name.lower() in (*LABELS, "group") else name

    def _part(self, part: str) -> str:
        """The regular expression for one folder's or file's name.

        One field takes all that it can. Each of the others takes as little as lets the fixed text after it match, in
        an atomic group that is never tried again. So matching takes at most quadratic time, whatever the pattern.
        """
        if not part:
            raise self._error("has an empty part: it starts or ends with /, or holds //")
        pieces = FIELD.split(part)
        literals, fields = pieces[::2], [self._field(piece) for piece in pieces[1::2]]
        if any("{" in literal or "}" in literal for literal in literals):
            raise self._error("has a brace without its partner")
        free = [
            at
            for at, field in enumerate(fields)
            if field == IGNORED or (field != "frame" and field not in self.fields + fields[:at])
        ]
        if any(at + 1 in free and not literals[at + 1] for at in free):
            raise self._error("has two fields with nothing between them to tell where the first ends")
        widest = max(free, key=lambda at: (fields[at] == "sequence", fields[at] == IGNORED, at), default=None)

        regex, closing = re.escape(literals[0]), ""
        for at, field in enumerate(fields):
            if at in free:
                regex += closing if at == widest else f"{closing}(?>"
                closing = "" if at == widest else ")"
            regex += self._group(field, is_widest=at == widest, follows_field=at > 0 and not literals[at])
            regex += re.escape(literals[at + 1])
        return rf"(?>{regex}(?![^/]){closing})"

    def _group(self, field: str, is_widest: bool, follows_field: bool) -> str:
        if field != IGNORED and field in self.fields:
            return f"(?P=g{self.fields.index(field)})"
        self.fields.append(field)
        if field == "frame":
            start = r"(?<!\d)" if follows_field else ""
            text = rf"{start}\d{{1,{MAX_FRAME_DIGITS}}}+"
        else:
            character = f"(?>{DATE}|[^/])" if field in ("session", "date") else "[^/]"
            text = character + ("*" if field == IGNORED else "+") + ("" if is_widest else "?")
        return f"(?P<g{len(self.fields) - 1}>{text})"


def label_by_pattern(listing: Listing, pattern: Pattern) -> FoundScans:
    """Files with the same fields are one recording's frames. Without `{frame}`, each file is a recording."""
    named = [at + 1 for at, field in enumerate(pattern.fields) if field not in (IGNORED, "frame")]
    takes: dict[object, list[tuple[re.Match[str], Path]]] = defaultdict(list)
    left_out = []
    has_frames = "frame" in pattern.fields
    for folder in sorted(listing.folders):
        above = "".join(f"{part}/" for part in folder.parts[len(listing.root.parts) :])
        for stem, path in sorted(listing.folders[folder].items()):
            if not (match := pattern.regex.fullmatch(above + stem)):
                left_out.append((path, "doesn't fit the layout"))
            else:
                takes[tuple(map(match.group, named)) if has_frames else path].append((match, path))

    recordings = []
    for files in takes.values():
        if not has_frames:
            [(match, path)] = files
            recordings.append(_recording(pattern, match, {0: path}, listing.root))
            continue
        frame = pattern.fields.index("frame") + 1
        for run in _split_clashes(files, frame):
            frames: dict[int, Path] = {}
            for match, path in run:
                if (first := frames.setdefault(int(match[frame]), path)) is not path:
                    left_out.append((path, f"has the same frame number as {first.name}"))
            recordings.append(_recording(pattern, run[0][0], dict(sorted(frames.items())), listing.root))
    return FoundScans(recordings, left_out)


def _split_clashes(files: list[tuple[re.Match[str], Path]], frame: int) -> list[list[tuple[re.Match[str], Path]]]:
    """Where frame numbers repeat, the ignored parts tell the takes apart."""
    if len({int(match[frame]) for match, _ in files}) == len(files):
        return [files]
    runs = defaultdict(list)
    for match, path in files:
        runs[match.string[: match.start(frame)], match.string[match.end(frame) :]].append((match, path))
    return list(runs.values())


def _recording(pattern: Pattern, match: re.Match[str], frames: dict[int, Path], root: Path) -> Recording:
    values = {field: value for field, value in zip(pattern.fields, match.groups(), strict=True) if field != IGNORED}
    source = next(iter(frames.values()))
    name = source.stem
    if "frame" in values:
        start, end = match.span(pattern.fields.index("frame") + 1)
        source = root / f"{match.string[:start]}*{match.string[end:]}"
        parts = (without(part, [found.span() for found in re.finditer(r"\*", part)]) for part in source.parts[:0:-1])
        name = next((part for part in parts if part and part.lower() not in MESH_FOLDERS), "")
    attributes = {field: value for field, value in values.items() if field not in LABELS}
    labels = values.get("subject", root.name), values.get("session", ""), values.get("sequence", name)
    return Recording(*labels, frames, source, attributes)
