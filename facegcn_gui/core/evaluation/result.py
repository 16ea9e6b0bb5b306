"""A finished evaluation: its fields, the JSON record that stores it, and its wording for people."""

import json
from dataclasses import asdict, dataclass, fields
from typing import Any

from ..matching.methods.registry import method_named
from ..matching.pseudonyms import REAL_NAMES, DisplayNames
from ..matching.sampling import FrameSelection
from ..project.project import Project
from .metrics import ConfusionCell, Details, GroupRate, Roc, Summary
from .protocols import Options, Split

MAX_EXPRESSIONS = 20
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
        )

    @property
    def record(self) -> dict[str, Any]:
        """The JSON values that a project stores, with the keys that docs/commands.md lists."""
        record: dict[str, Any] = {}
        for name, value in asdict(self).items():
            if name in FLATTENED:
                record |= value
            elif name != "number":
                record[name] = value
        return json.loads(json.dumps(record))

    def as_json(self) -> dict[str, Any]:
        return {**self.record, "number": self.number}

    @property
    def rank1(self) -> float:
        """The share of probes whose true person ranked first."""
        assert self.summary.rank1 is not None  # an evaluation without probes is refused
        return self.summary.rank1

    @property
    def title(self) -> str:
        return f"{method_named(self.method).title}, {self.protocol}"

    @property
    def basis(self) -> str:
        """A phrase that says what the figures were measured on."""
        return self.basis_for(REAL_NAMES)

    def basis_for(self, names: DisplayNames) -> str:
        splits = f" in {len(self.splits)} splits" if len(self.splits) > 1 else ""
        return (
            f"{names.data_set(self.data_set)}: {self.summary.probes} probes{splits} against a gallery of"
            f" {self.gallery_people} people, on {names.landmark_set(self.landmark_set)} landmarks"
        )

    def probe_name(self, case: HardCase, names: DisplayNames = REAL_NAMES) -> str:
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
            ("Identified at the threshold", percent(summary.accepted_rightly)),
            ("Strangers accepted at the threshold", percent(summary.strangers_accepted)),
            ("Probes not scored, counted as misses", str(summary.unscored or "")),
        ]
        groups = [(names.expression(name), one) for name, one in self.details.by_expression.items()][:MAX_EXPRESSIONS]
        groups += [(f"intensity level {level}", one) for level, one in self.details.by_intensity.items()]
        rows += [(f"Rank-1, {name}", f"{percent(one.rank1)} of {one.probes}") for name, one in groups]
        return [(name, value) for name, value in rows if value]


def evaluations(project: Project) -> list[Evaluation]:
    return [Evaluation.from_record(number, record) for number, record in project.results.records().items()]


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
    return kind(**{one.name: record[one.name] for one in fields(kind) if one.name not in converted}, **converted)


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
