"""Diagnose clean scans of the Kinect set, and then scans with planted faults, as diagnosis.py does for the cohort.

Each person's neutral scan is enrolled, and every other scan is a probe.

python benchmarks/diagnosis_kinect.py KINECT_SCANS PROJECT
"""

import argparse
from pathlib import Path

import planting
from diagnosis import METHODS, report_clean, report_planted

from facegcn_gui import api
from facegcn_gui.core.jobs.tuning import one_thread
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.project import Project

HELD_OUT = [f"P{number:02d}" for number in range(6, 12)]


def bad_neutral(plot):
    """The enrolled scan is replaced by one with the mouth open."""
    own = plot.project.catalogue.named([plot.probe.subject])
    wide = [one for one in own if one.name.startswith(("wide", "open")) and one.id != plot.probe.id]
    plot.rescan(*plot.own_gallery, plot.meshes(wide[plot.rng.integers(len(wide))]))


def not_enrolled(plot):
    plot.project.history.apply(edits.set_for_matching(plot.own_gallery, "enrolled", False))


SYNTHETIC_ONLY = ("extreme-expression", "look-alike")
FAULTS = {code: plant for code, plant in planting.FAULTS.items() if code not in SYNTHETIC_ONLY}
FAULTS |= {"bad-neutral": bad_neutral, "not-enrolled": not_enrolled}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scans", type=Path, help="the folder of meshes that kinect.py writes")
    parser.add_argument("project", type=Path, help="it is made if there is none")
    parser.add_argument("--people", nargs="*", default=HELD_OUT)
    parser.add_argument("--seed", type=int, default=3000)
    parser.add_argument("--cases", type=int, default=20)
    parser.add_argument("--codes", nargs="*", default=list(FAULTS))
    parser.add_argument("--methods", nargs="*", default=METHODS[:4])
    parser.add_argument("--every", type=int, default=1, help="take only every so many probes")
    options = parser.parse_args()
    if not options.project.exists():
        for person in options.people:
            api.detect(options.scans / person, options.project)
    with Project(options.project) as project:
        probes = [one for one in project.catalogue.sequences() if one.name != "neutral"]
        api.gallery(project, remove=[one.label for one in probes])
        for method in options.methods:
            api.train(project, method)
        right = report_clean(project, probes[:: options.every], options.methods)
        report_planted(FAULTS, None, project, right, options)


if __name__ == "__main__":
    with one_thread():
        main()
