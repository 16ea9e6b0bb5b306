"""Print each matcher's figures on the Kinect set, with one neutral scan enrolled for each of its 11 people.

python benchmarks/kinect_matching.py FOLDER [--bare]

The probes are the other 53 scans of P06 to P11. Each person in turn is also left out of the gallery, as a stranger.
"""

import argparse
from pathlib import Path

from cohorts import write_frames
from common import header, row
from generators import kinect

from facegcn_gui import api
from facegcn_gui.core.evaluation.metrics import summary
from facegcn_gui.core.evaluation.result import percent
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.project.project import Project

METHODS = ("best", "surface", "facegcn", "pls", "baseline")
DEVELOPMENT = ("P01", "P02", "P03", "P04", "P05")


def without_infrared(scans, folder):
    for path in sorted(scans.glob("*/*.obj")):
        if path.parent.name not in DEVELOPMENT or path.stem == "neutral":
            write_frames([read_scan(path).without_colour()], folder / path.parent.name / path.stem)
    return folder


def print_figures(project, methods, is_reported):
    """Everyone's neutral scan is enrolled, and the other scans of the people who are reported on are the probes."""

    def reported(evaluation):
        return [one for one in evaluation.attempts if is_reported(one.subject)]

    header("Method", "Probes", "Rank-1", "Equal error rate", "Named rightly", "Too poor", "Strangers named")
    for method in methods:
        evaluation = api.evaluate(project, method, train=["neutral"])
        found, rates = summary(attempts := reported(evaluation), evaluation.false_accepts), ["", "", ""]
        if found.accepted_rightly is not None:
            strangers = reported(api.evaluate(project, method, "open-set", repeats=evaluation.people))
            too_poor = sum(one.too_poor for one in attempts) / len(attempts)
            named = summary(strangers, evaluation.false_accepts).strangers_accepted
            rates = map(percent, (found.accepted_rightly, too_poor, named))
        row(f"`{method}`", str(found.probes), percent(found.rank1), percent(found.eer), *rates)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    kinds = parser.add_mutually_exclusive_group()
    kinds.add_argument("--bare", action="store_true", help="without the infrared, in detecting too")
    kinds.add_argument("--develop", action="store_true", help="use P01 to P05 alone")
    parser.add_argument("--methods", nargs="+", default=METHODS)
    options = parser.parse_args()
    name = "develop" if options.develop else "bare" if options.bare else "infrared"
    path, scans = options.folder / f"{name}.facegcn", options.folder / "scans"
    if not scans.exists():
        kinect.main([str(options.folder)])
    if not path.exists():
        api.detect(without_infrared(scans, options.folder / "bare") if options.bare else scans, path)

    with Project(path) as project:
        if options.develop:  # Nothing is to be learnt from the others.
            for subject in {one.subject for one in project.catalogue.sequences()} - {*DEVELOPMENT}:
                api.remove_subject(project, subject)
        print_figures(project, options.methods, lambda subject: (subject in DEVELOPMENT) == options.develop)


if __name__ == "__main__":
    main()
