"""Print each matcher's figures on 101 synthetic people, with 6 expressions of 8 frames.

python benchmarks/matching.py FOLDER
"""

import time
from pathlib import Path

from cohorts import TRUE, Cohort
from common import arguments, header, row

from facegcn_gui import api
from facegcn_gui.core.evaluation.result import percent

GRAPH = ("", "+shape-only", "+texture-only", "+no-augmentation", "+k100", "+one-frame", "+as-scanned")
REGRESSIONS = ("", "+invariant", "+chords", "+equal-weights", "+per-expression", "+t-profiles", "+extended")
STANDARD = [
    *((method, "cross-emotion", None) for method in ("baseline", "best", "surface")),
    *((method, "open-set", None) for method in ("best", "surface")),
    ("baseline", "subject-split", None),
    *((f"pls{variant}", "subject-split", None) for variant in REGRESSIONS),
    *((method, "subject-split", None) for method in ("mlr", "mlp")),
    ("pls", "subject-split", TRUE),
    *((f"facegcn{variant}", "cross-emotion", None) for variant in GRAPH),
]
NOISY = [(method, "one-shot", None) for method in ("baseline", "best")]


def main():
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path, help="for 13 GB of scans; use one for each seed")
    parser.add_argument("--people", type=int, default=101)
    parser.add_argument("--frames", type=int, default=8)
    parser.add_argument("--only", nargs="+", default=[], metavar="METHOD", help="only these methods' rows")
    parser.add_argument("--no-noisy", action="store_true", help="leave out the second, noisy cohort")
    options = parser.parse_args()
    cohorts = {
        Cohort(options.folder / "standard", options.seed, options.people, options.frames): STANDARD,
        Cohort(
            options.folder / "noisy", options.seed + 1, options.people, options.frames, noise=0.5, coloured=False
        ): [] if options.no_noisy else NOISY,
    }
    header(
        "Method",
        "Protocol",
        "Landmarks",
        "Gallery",
        "Rank-1",
        "95%",
        "Strong frames",
        "EER",
        "At 1% false",
        "Seconds",
        "Notes",
    )
    for cohort, rows in cohorts.items():
        if not (chosen := [one for one in rows if one[0] in (options.only or one[:1])]):
            continue
        with cohort.project() as project:
            for method, protocol, landmark_set in chosen:
                started = time.monotonic()
                found = api.evaluate(project, method, protocol, landmark_set=landmark_set).record
                notes = [
                    f"{name} {percent(rate)}"
                    for name, rate in (
                        ("strong frames at 1% false:", found["strong"]["identified"]),
                        ("named at the threshold:", found["accepted_rightly"]),
                        ("strangers named:", found["strangers_accepted"]),
                    )
                    if rate is not None
                ]
                row(
                    method,
                    protocol,
                    found["landmark_set"],
                    str(found["gallery_people"]),
                    percent(found["rank1"]),
                    " to ".join(map(percent, found["rank1_interval"])),
                    percent(found["strong"]["rank1"]),
                    f"{found['eer']:.2%}",
                    percent(found["identified"]),
                    f"{time.monotonic() - started:.0f}",
                    "; ".join(notes),
                )


if __name__ == "__main__":
    main()
