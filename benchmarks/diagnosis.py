"""Plant faults one at a time, and print by code how often the diagnosis names them first.

A case counts if the fault changes some matcher's right decision; it is explained under that matcher. The others are
'survived'. Two sequences of each person are enrolled, and two are probes.

python benchmarks/diagnosis.py FOLDER
"""

import shutil
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from cohorts import Cohort
from common import arguments, header, row
from planting import FAULTS, Plot

from facegcn_gui import api
from facegcn_gui.core.diagnosis.causes import CONDITIONS
from facegcn_gui.core.diagnosis.explain import weigh, with_causes
from facegcn_gui.core.diagnosis.rerun import Case, needs_training
from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.jobs.job import Job
from facegcn_gui.core.jobs.tuning import one_thread
from facegcn_gui.core.matching.methods.registry import method_named
from facegcn_gui.core.matching.sampling import FrameSelection
from facegcn_gui.core.project.tables import FRAME_TABLES

ENROLLED, PROBED = ("Angry", "Fear"), ("Happy", "Surprise")
METHODS = ("pls", "surface", "best", "facegcn", "facegcn+texture-only")
PASSED_OVER = {"lighting": METHODS[:2], "misplaced-landmark": METHODS[3:], "mirrored": METHODS[3:]}  # to save time
MAX_TRIES_PER_CASE, MAX_SURVIVORS = 12, 10


def prepared(options):
    cohort = Cohort(options.folder, options.seed, options.people, frames=4, expressions=ENROLLED + PROBED)
    project = cohort.project()
    api.gallery(project, remove=[one.label for one in project.catalogue.sequences() if one.name in PROBED])
    for method in options.methods:
        api.train(project, method)
    return cohort, project


@contextmanager
def restored(project, subject):
    """Whatever is done to this person's rows, and any sequence that is added, is taken back."""
    run, last = project.database.rows, max(one.id for one in project.catalogue.sequences())
    ids = ", ".join(str(one.id) for one in project.catalogue.named([subject]))
    own = f"IN ({ids}) OR sequence_id > {last}"
    conditions = dict.fromkeys(FRAME_TABLES, f"frame_id IN (SELECT id FROM frames WHERE sequence_id {own})")
    conditions |= {"frames": f"sequence_id {own}", "sequences": f"id {own.replace('sequence_id', 'id')}"}
    before = {table: run(f"SELECT * FROM {table} WHERE {condition}") for table, condition in conditions.items()}
    try:
        yield
    finally:
        with project.database.transaction():
            for table, condition in conditions.items():
                run(f"DELETE FROM {table} WHERE {condition}")
            for table, rows in reversed(before.items()):
                for values in rows:
                    project.database.insert(table, dict(values))


def matches(project, probe, methods):
    """Face-GCN is passed over where the fault would have it train again."""
    for case in (Case(method_named(method), FrameSelection(probe.id)) for method in methods):
        if not needs_training(project, case, Job()):
            yield weigh(project, case, Job())


def causes_of(project, explanation):
    return with_causes(project, explanation, Job()).causes


def try_fault(code, plant, cohort, project, right, rng, cases):
    counts, probes = Counter(), [probe for probe, methods in right.items() if methods]
    while counts["cases"] < cases and counts["tries"] < MAX_TRIES_PER_CASE * cases:
        counts["tries"] += 1
        plot = Plot(cohort, project, probes[rng.integers(len(probes))], rng)
        with restored(project, plot.probe.subject):
            moved = plant(plot)
            methods = [one for one in right[plot.probe] if one not in PASSED_OVER.get(code, ())]
            try:
                changed = next((one for one in matches(project, plot.probe, methods) if not one.rerun.is_right), None)
            except FaceGCNError:  # no face is left, and the user is told so
                continue
            if changed:
                first = causes_of(project, changed)[:1]
                counts["cases"] += 1
                counts["first"] += (hit := bool(first) and first[0].code == code)
                counts["point"] += hit and first[0].landmarks == (moved,)
                if not hit or (moved and first[0].landmarks != (moved,)):
                    print(code, moved or "", changed.verdict(), *(one.text for one in first), file=sys.stderr)
            elif counts["survived"] < MAX_SURVIVORS and code not in CONDITIONS:
                counts["survived"] += 1
                counts["reported"] += any(
                    one.code == code for one in causes_of(project, *matches(project, plot.probe, ["best"]))
                )
        shutil.rmtree(plot.folder)
    return counts


def report_clean(project, probes, methods):
    """Explains each probe under one method, in turn. Returns the methods under which each is named rightly."""
    right, accused, failures = {}, 0, []
    for turn, probe in enumerate(probes):
        found = list(matches(project, probe, methods))
        right[probe] = [one.case.method.spelling for one in found if one.rerun.is_right]
        explained = with_causes(project, found[turn % len(found)], Job())
        faults = [one for one in explained.causes if one.is_data_fault]
        accused += bool(faults)
        failures += [explained] if explained.rerun.rank != 1 else []
        for fault in faults:
            print("clean", probe.label, fault.text, file=sys.stderr)
    print(f"Of {len(probes)} clean probes, {accused} are accused of a data fault.")
    mended = sum(one.decided.mend is not None for one in failures)
    print(f"Of the {len(failures)} that don't rank first, {mended} do without the part that decided.\n")
    return right


def report_planted(faults, cohort, project, right, options):
    header("Fault", "Planted", "Changed a decision", "Named first", "Reported where the match survived")
    for code in options.codes:
        rng = np.random.default_rng([options.seed, list(faults).index(code)])
        counts = try_fault(code, faults[code], cohort, project, right, rng, options.cases)
        first = str(counts["first"])
        if code == "misplaced-landmark":
            first += f", {counts['point']} with the right point"
        survived = f"{counts['reported']} of {counts['survived']}" if counts["survived"] else ""
        row(code, str(counts["tries"]), str(counts["cases"]), first, survived)


def main():
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path, help="where the scans are written; use one for each seed")
    parser.add_argument("--people", type=int, default=30)
    parser.add_argument("--cases", type=int, default=20)
    parser.add_argument("--codes", nargs="*", default=list(FAULTS))
    parser.add_argument("--methods", nargs="*", default=METHODS)
    options = parser.parse_args()
    cohort, project = prepared(options)
    right = report_clean(project, [one for one in project.catalogue.sequences() if not one.enrolled], options.methods)
    report_planted(FAULTS, cohort, project, right, options)


if __name__ == "__main__":
    with one_thread():
        main()
