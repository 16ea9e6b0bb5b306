"""A finished evaluation, and how it reads."""

import json
from dataclasses import dataclass
from typing import Any

from ..matching.methods.registry import method_named
from ..matching.pseudonyms import OWN_NAMES, Names
from ..matching.sampling import FrameSelection
from ..project.project import Project
from ..project.results import kept_evaluations
from .protocols import Split

MAX_EXPRESSIONS = 20


@dataclass(frozen=True)
class Evaluation:
    number: int | None  # in the project; None if that is read-only
    record: dict[str, Any]  # as docs/commands.md lists it

    @classmethod
    def from_record(cls, number: int | None, record: dict[str, Any]) -> "Evaluation":
        return cls(number, json.loads(json.dumps(record)))

    @property
    def rank1(self) -> float:
        return self.record["rank1"]

    @property
    def title(self) -> str:
        return f"{method_named(self.record['method']).title}, {self.record['protocol']}"

    @property
    def basis(self) -> str:
        return self.basis_for(OWN_NAMES)

    def probe_name(self, case: dict[str, Any], names: Names = OWN_NAMES) -> str:
        """Of one of the record's `cases`."""
        id, frames = case["probe"]
        return names.label(id, *self.record["sequences"][str(id)]) + f", frame {frames}" * isinstance(frames, int)

    def basis_for(self, names: Names) -> str:
        record = self.record
        splits = f" in {len(record['splits'])} splits" * (len(record["splits"]) > 1)
        return (
            f"{names.data_set(record['data_set'])}: {record['probes']} probes{splits} against a gallery of"
            f" {record['gallery_people']}"
            f" people, on {names.landmark_set(record['landmark_set'])} landmarks"
        )

    def as_json(self) -> dict[str, Any]:
        return {**self.record, "number": self.number}

    def split(self, number: int) -> Split:
        training, gallery, probes = (
            tuple(FrameSelection(*one) for one in picks or ()) for picks in self.record["splits"][number].values()
        )
        return Split(training, gallery or None, probes)

    def figures(self, names: Names = OWN_NAMES) -> list[tuple[str, str]]:
        """Each with its name, for people."""
        record, rate = self.record, f"{100 * self.record['false_accepts']:g}%"
        rows = [("Rank-1", _with_interval(record))]
        if record["edits"]:
            rows = [
                ("Rank-1, corrected", _with_interval(record)),
                ("Rank-1, automatic", _with_interval(record["automatic"])),
            ]
        if record["edits"] or record["edits_after_seen"]:
            rows.append(("Edits", f"{record['edits']}; {record['edits_after_seen']} made after a result was seen"))
        rows += [
            ("Rank-1 at intensity 0.5 and above", _with_interval(record["strong"])),
            ("Equal error rate", percent(record["eer"])),
            (f"Identified at {rate} false accepts", percent(record["identified"])),
            ("Identified at the threshold", percent(record["accepted_rightly"])),
            ("Strangers accepted at the threshold", percent(record["strangers_accepted"])),
            ("Probes not scored, counted as misses", str(record["unscored"] or "")),
        ]
        groups = [(names.expression(name), one) for name, one in record["by_expression"].items()][:MAX_EXPRESSIONS]
        groups += [(f"intensity level {level}", one) for level, one in record["by_intensity"].items()]
        rows += [(f"Rank-1, {name}", f"{percent(one['rank1'])} of {one['probes']}") for name, one in groups]
        return [(name, value) for name, value in rows if value]


def evaluations(project: Project) -> list[Evaluation]:
    return [Evaluation(number, record) for number, record in kept_evaluations(project).items()]


def percent(rate: float | None) -> str:
    """Never rounded to all or nothing."""
    return "" if rate is None else f"{min(max(rate, 0.001), 0.999) if 0 < rate < 1 else rate:.1%}"


def _with_interval(summary: dict[str, Any]) -> str:
    if summary["rank1"] is None:
        return ""
    return "{} (95% interval {} to {})".format(*map(percent, (summary["rank1"], *summary["rank1_interval"])))
