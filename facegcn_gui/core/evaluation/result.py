"""A finished evaluation: its fields, the JSON record that stores it, and its wording for people."""

import json
import math
from dataclasses import MISSING, asdict, dataclass, field, fields, replace
from functools import cached_property
from typing import Any

from ..errors import FaceGCNError
from ..matching.methods.registry import method_named
from ..matching.pseudonyms import REAL_NAMES, DisplayNames
from ..matching.sampling import FrameSelection
from ..project.project import Project
from ..wording import counted
from .kept_scores import unpacked
from .metrics import Attempt, ConfusionCell, Details, GroupRate, Roc, Summary
from .protocols import Options, Split

MAX_EXPRESSIONS = 20
IMPORTED = "imported"  # the `method` of an evaluation of imported scores
FLATTENED = ("summary", "details", "options")  # their fields lie at the top level of the record


@dataclass(frozen=True)
class HardCase:
    """A probe that was misidentified, or nearly so."""

    split: int
    probe: FrameSelection
    subject: str
    expression: str
    rival: str  # the wrong person who scored highest
    rank: int | None  # None if the probe couldn't be scored
    margin: float | None  # the true person's score minus the rival's

    @classmethod
    def of(cls, one: Attempt) -> "HardCase":
        rank, margin = (int(one.rank), one.margin) if one.is_scored else (None, None)
        return cls(
            one.split, one.probe, one.subject, one.expression, one.rival, rank, None if margin == math.inf else margin
        )


@dataclass(frozen=True)
class Exclusion:
    """Frames of one sequence that were not used."""

    sequence: str
    frames: list[int]
    reason: str


@dataclass(frozen=True)
class Evaluation:
    """How well one method identified the people of a project under one protocol. Rates run from 0 to 1."""

    number: int | None  # its number in the project; None if it wasn't kept there
    summary: Summary
    method: str
    protocol: str
    data_set: str
    people: int
    gallery_people: int
    landmark_set: str
    strong: Summary  # with only the probes' frames of intensity 0.5 and above
    automatic: Summary  # without people's edits
    edits: int
    edits_after_seen: int  # those made after the project's first result was seen
    details: Details
    cases: list[HardCase]  # worst first
    options: Options
    frames: int  # sampled from each sequence
    false_accepts: float  # the rate that thresholds aim at
    made: str  # an ISO 8601 time
    version: str
    landmark_revision: str
    edit_revision: str
    exclusions: list[Exclusion]
    sequences: dict[int, tuple[str, str]]  # each sequence's subject and label at the time, by its id
    splits: list[Split]
    # The rest are left out of a record where they have their defaults, as they do in earlier releases' records.
    too_poor: int = 0  # the probes that were too poor to decide on, strangers' included
    imported_from: str = ""  # the name of the file of scores or embeddings
    notes: tuple[str, ...] = ()
    kept_scores: dict[str, Any] | None = field(default=None, compare=False, repr=False)

    @classmethod
    def from_record(cls, number: int | None, record: dict[str, Any]) -> "Evaluation":
        """The inverse of `record`."""
        return _build(
            cls,
            record,
            number=number,
            summary=_summary(record),
            strong=_summary(record["strong"]),
            automatic=_summary(record["automatic"]),
            details=_details(record),
            cases=[_build(HardCase, one, probe=FrameSelection(*one["probe"])) for one in record["cases"]],
            options=_build(Options, record, train=tuple(record["train"])),
            exclusions=[_build(Exclusion, one) for one in record["exclusions"]],
            sequences={int(id): (subject, label) for id, (subject, label) in record["sequences"].items()},
            splits=[_split(one) for one in record["splits"]],
            notes=tuple(record.get("notes", ())),
        )

    @property
    def record(self) -> dict[str, Any]:
        """The JSON values of its figures and choices, with the keys that docs/commands.md lists."""
        record: dict[str, Any] = {}
        defaults = {one.name: one.default for one in fields(self)}
        for name, value in asdict(replace(self, kept_scores=None)).items():
            if name in FLATTENED:
                record |= value
            elif name != "number" and value != defaults[name]:
                record[name] = value
        return json.loads(json.dumps(record))

    @property
    def stored_record(self) -> dict[str, Any]:
        """What a project stores: the record, and every score."""
        return self.record | {"kept_scores": self.kept_scores}

    def as_json(self) -> dict[str, Any]:
        return {"too_poor": 0, **self.record, "number": self.number}

    @cached_property
    def attempts(self) -> list[Attempt]:
        """Every probe of every split, with its scores."""
        if self.kept_scores is None:
            raise FaceGCNError(f"evaluation {self.number} is from a release that kept no scores; run it again")
        return unpacked(self.kept_scores)

    def scores_of(self, case: HardCase) -> dict[str, float]:
        """A probe's score for each person in its gallery. It is empty if the probe couldn't be scored."""
        found = next(one for one in self.attempts if (one.split, one.probe) == (case.split, case.probe))
        return {} if found.scores is None else dict(zip(found.gallery, found.scores.tolist(), strict=True))

    @property
    def is_imported(self) -> bool:
        return self.method == IMPORTED

    @property
    def rank1(self) -> float:
        """The share of probes whose true person ranked first."""
        assert self.summary.rank1 is not None  # an evaluation without probes is refused
        return self.summary.rank1

    @property
    def method_title(self) -> str:
        return REAL_NAMES.data_set(self.imported_from) if self.is_imported else method_named(self.method).title

    @property
    def title(self) -> str:
        return self.title_for(REAL_NAMES)

    def title_for(self, names: DisplayNames) -> str:
        is_private = self.is_imported and names is not REAL_NAMES  # A file may be named after someone.
        return f"{'Imported scores' if is_private else self.method_title}, {self.protocol}"

    def numbered_title(self, names: DisplayNames = REAL_NAMES) -> str:
        return f"{self.number or '-'}. {self.title_for(names)}"

    @property
    def basis(self) -> str:
        """A phrase that says what the figures were measured on."""
        return self.basis_for(REAL_NAMES)

    def basis_for(self, names: DisplayNames) -> str:
        splits = f" in {len(self.splits)} splits" if len(self.splits) > 1 else ""
        source = "from imported scores" if self.is_imported else f"on {names.landmark_set(self.landmark_set)} landmarks"
        return (
            f"{names.data_set(self.data_set)}: {counted(self.summary.probes, 'probe')}{splits} against a gallery of"
            f" {counted(self.gallery_people, 'person', 'people')}, {source}"
        )

    def probe_name(self, case: HardCase | Attempt, names: DisplayNames = REAL_NAMES) -> str:
        id, frames = case.probe
        label = names.label(id, *self.sequences[id])
        return f"{label}, frame {frames}" if isinstance(frames, int) else label

    def figures(self, names: DisplayNames = REAL_NAMES) -> list[tuple[str, str]]:
        """The rows of a table of figures, each a name and a formatted value."""
        summary = self.summary
        rows = [("Rank-1", _with_interval(summary))]
        if self.edits:
            rows = [
                ("Rank-1, corrected", _with_interval(summary)),
                ("Rank-1, automatic", _with_interval(self.automatic)),
            ]
        if self.edits or self.edits_after_seen:
            rows.append(("Edits", f"{self.edits}; {self.edits_after_seen} made after a result was seen"))
        rows += [
            ("Rank-1 at intensity 0.5 and above", _with_interval(self.strong)),
            ("Equal error rate", percent(summary.eer)),
            (f"Identified at {100 * self.false_accepts:g}% false accepts", percent(summary.identified)),
            ("Named rightly at the threshold", percent(summary.accepted_rightly)),
            ("Strangers named at the threshold", percent(summary.strangers_accepted)),
            ("Strangers' probes", str(summary.stranger_probes or "")),
            ("Probes too poor to decide on", str(self.too_poor or "")),
            ("Probes not scored, counted as misses", str(summary.unscored or "")),
        ]
        groups = [(names.expression(name), one) for name, one in self.details.by_expression.items()][:MAX_EXPRESSIONS]
        groups += [(f"intensity level {level}", one) for level, one in self.details.by_intensity.items()]
        rows += [(f"Rank-1, {name}", f"{percent(one.rank1)} of {one.probes}") for name, one in groups]
        return [(name, value) for name, value in rows if value]


def evaluations(project: Project) -> list[Evaluation]:
    return [Evaluation.from_record(number, record) for number, record in project.results.records().items()]


def numbered(project: Project, numbers: list[int]) -> list[Evaluation]:
    records = project.results.records()
    for absent in (number for number in numbers if number not in records):
        raise FaceGCNError(f"{project.path}: it has no evaluation number {absent}")
    return [Evaluation.from_record(number, records[number]) for number in numbers]


def percent(rate: float | None) -> str:
    """Formats a rate, without ever rounding it to 0% or 100%."""
    return "" if rate is None else f"{min(max(rate, 0.001), 0.999) if 0 < rate < 1 else rate:.1%}"


def _with_interval(summary: Summary) -> str:
    if summary.rank1_interval is None:
        return ""
    low, high = summary.rank1_interval
    return f"{percent(summary.rank1)} (95% interval {percent(low)} to {percent(high)})"


def _build(kind: Any, record: dict[str, Any], **converted: Any) -> Any:
    """Makes a dataclass. Fields that aren't given as `converted` are taken from the record as they are."""
    wanted = (one.name for one in fields(kind) if one.name in record or one.default is MISSING)
    return kind(**{name: record[name] for name in wanted if name not in converted}, **converted)


def _summary(record: dict[str, Any]) -> Summary:
    interval = record["rank1_interval"]
    return _build(Summary, record, rank1_interval=tuple(interval) if interval else None)


def _details(record: dict[str, Any]) -> Details:
    return Details(
        cmc=record["cmc"],
        roc=Roc(**record["roc"]),
        confusion=[ConfusionCell(**cell) for cell in record["confusion"]],
        by_expression={name: GroupRate(**one) for name, one in record["by_expression"].items()},
        by_intensity={level: GroupRate(**one) for level, one in record["by_intensity"].items()},
    )


def _split(record: dict[str, Any]) -> Split:
    def selections(role: str) -> tuple[FrameSelection, ...]:
        return tuple(FrameSelection(*one) for one in record[role])

    return Split(
        selections("training"), None if record["gallery"] is None else selections("gallery"), selections("probes")
    )
