"""The commands and their arguments."""

import argparse
from importlib.metadata import version
from typing import Any, NoReturn

METHOD_HELP = "best (the default), surface, facegcn, pls, mlr, mlp or baseline; add variants with +, as in pls+extended"
PROBE_HELP = "SUBJECT/SEQUENCE, a scan or a folder of frames"
FORMATS_HELP = ".csv, .xlsx, .txt, .tps, .nts, .pts, .mrk.json, .fcsv, .pp, .ljson, .npz, .npy, .bnd, .xyz"
SCHEME_HELP = "ibug68, bu83, farkas, mediapipe468, custom, or a scheme's .json file"
LAYOUT_HELP = "the parts of each path below SCANS, as in {group}/{subject}/{session}/{sequence}_{frame}"
SHARED_OPTIONS: dict[str, dict[str, Any]] = {
    "--frames": {"type": int, "default": 8, "metavar": "N", "help": "the most frames to use of each sequence (8)"},
    "--seed": {"type": int, "default": 0},
    "--false-accepts": {
        "type": float,
        "default": 0.01,
        "metavar": "RATE",
        "help": "how often a stranger may be named (0.01)",
    },
    "--report": {"metavar": "FILE.html", "help": "also write a report with pictures"},
    "--pseudonyms": {"action": "store_true", "help": "replace the names in the report"},
    "--no-faces": {"action": "store_true", "help": "leave pictures of faces out of the report"},
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see '{self.prog} --help')\n")


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="facegcn", description="Annotate, inspect and match 3D and 4D face scans.")
    top.add_argument("--version", action="version", version=f"FaceGCN Studio {version('facegcn-gui')}")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(
        name: str, summary: str, *, on_project: bool = False, as_json: bool = False, of_set: bool = False
    ) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        if on_project:
            added.add_argument("project", metavar="PROJECT")
        if of_set:
            added.add_argument("--set", metavar="NAME", help="an imported landmark set, in place of the detected one")
        if as_json:
            added.add_argument("--json", action="store_true", help="print JSON in place of a table")
        return added

    command("open", "show a scan, a folder of scans or a project").add_argument("path", metavar="PATH", nargs="?")

    demo = command("demo", "try everything on synthetic heads")
    demo.add_argument("--headless", metavar="DIR", help="write the results to DIR; the default with no display")

    detect = command("detect", "find landmarks, creating or updating a project; resumes where it stopped")
    detect.add_argument("scans", metavar="SCANS", help="a scan, a folder of frames or a data set")
    detect.add_argument("-p", "--project", required=True, help="the .facegcn file")
    detect.add_argument("--again", action="store_true", help="also redo finished frames; corrections are kept")
    detect.add_argument("--photograph", action="store_true", help="detect in the texture photograph, as Face-GCN does")
    detect.add_argument("--layout", metavar="PATTERN", help=LAYOUT_HELP)
    detect.add_argument("--readmit", action="store_true", help="also take in people who were removed from the project")
    detect.add_argument("--dry-run", action="store_true", help="only show how the scans would be grouped")

    scans = command("scans", "list a project's scans, or regroup and describe them", on_project=True, as_json=True)
    scans.add_argument("-o", "--out", metavar="TABLE", help="write a .csv or .xlsx table with a row for each file")
    scans.add_argument("--apply", metavar="TABLE", help="take labels, rates, units and further columns from a table")
    for giving in (detect, scans):
        giving.add_argument("--fps", type=float, metavar="N", help="the frame rate; 25 is assumed without one")
        giving.add_argument("--unit", metavar="U", help="mm, cm, in or m; judged by the size of the face without one")

    export = command("export", "write a project's landmarks, or what is made from them", on_project=True, of_set=True)
    export.add_argument("-o", "--out", required=True, help=f"the suffix gives the format: {FORMATS_HELP}")
    export.add_argument(
        "--format",
        default="",
        metavar="F",
        help="wide (a row for each specimen) or slicer-table for .csv; morphologika for .txt",
    )
    export.add_argument("--scheme", help=f"{SCHEME_HELP}; by default ibug68, or an imported set's own")
    export.add_argument("--augmented", action="store_true", help="add Face-GCN's augmented points")
    export.add_argument("--still-head", action="store_true", help="cancel head motion")
    export.add_argument("--ras", action="store_true", help="write 3D Slicer's formats as RAS, not LPS")
    instead = export.add_mutually_exclusive_group()
    instead.add_argument("--patches", action="store_true", help="write Face-GCN's tensors and graph instead (.npz)")
    instead.add_argument("--descriptors", action="store_true", help="write the PLS ratios instead (.csv)")
    instead.add_argument("--animation", metavar="SUBJECT/SEQUENCE", help="write an animation instead (.gif)")

    taking = command("import", "take landmarks from a file or a folder of files", on_project=True)
    taking.add_argument("file", metavar="FILE", help=f"{FORMATS_HELP}, .lm3")
    taking.add_argument("--scheme", help=f"{SCHEME_HELP}; by default told from the points' names or number")
    taking.add_argument("--frame", default="", help="SUBJECT/SEQUENCE/FRAME, where the file's name doesn't say")
    taking.add_argument("--scan-is-ras", action="store_true", help="for 3D Slicer's files: the scan is RAS, unmarked")
    taking.add_argument("--set", default="", metavar="NAME", help="the landmark set to make or to correct")
    taking.add_argument("--corrections", action="store_true", help="take them as corrections, which propagate")

    relink = command("relink", "find a project's scans after either has moved", on_project=True)
    relink.add_argument("folder", metavar="FOLDER", help="where the scans are now")
    restore = command("restore", "put work that was set aside onto the scans that replaced it", on_project=True)
    restore.add_argument("names", metavar="NAME", nargs="*", help="subjects or SUBJECT/SEQUENCEs; all by default")
    restore.add_argument("--detections", action="store_true", help="instead, bring back an earlier detector's points")
    remove = command("remove", "remove a person, and all derived from them, from a project", on_project=True)
    remove.add_argument("subject", metavar="SUBJECT")

    command(
        "review", "list the points most likely to be wrong, worst first", on_project=True, of_set=True, as_json=True
    )

    compare = command(
        "compare",
        "errors by landmark, between two raters or a rater and the detector",
        on_project=True,
        of_set=True,
        as_json=True,
    )
    compare.add_argument("other", metavar="OTHER", nargs="?", help="another rater's project; the detector by default")

    def matching(name: str, summary: str, *shared: str) -> argparse.ArgumentParser:
        added = command(name, summary, on_project=True, of_set=True, as_json=name != "train")
        added.add_argument("--method", help=METHOD_HELP)
        for option in shared:
            added.add_argument(option, **SHARED_OPTIONS[option])
        return added

    gallery = command("gallery", "list the enrolled sequences, or change them", on_project=True)
    for option, verb in (("--add", "enrol"), ("--remove", "take out")):
        gallery.add_argument(
            option, nargs="+", default=[], metavar="NAME", help=f"{verb} subjects or SUBJECT/SEQUENCEs"
        )

    train = matching("train", "train a matcher on the gallery; resumes where it stopped", "--frames", "--seed")
    train.add_argument("-o", "--out", metavar="MODEL", help="also write the model to this .safetensors file")
    train.add_argument("--estimate", action="store_true", help="only say how much time and space it would take")

    identify = matching("identify", "rank the gallery's people for a probe", "--false-accepts")
    identify.add_argument("probe", metavar="PROBE", help=PROBE_HELP)
    identify.add_argument("--model", help="a file from 'facegcn train -o', in place of --method")

    verify = matching("verify", "say whether two probes show one person", "--false-accepts")
    verify.add_argument("probes", metavar="PROBE", nargs=2, help=PROBE_HELP)

    reporting = ("--report", "--pseudonyms", "--no-faces")
    explain = matching("explain", "say why a match went as it did, likeliest cause first", *reporting)
    explain.add_argument("sequence", metavar="SUBJECT/SEQUENCE")

    evaluate = matching(
        "evaluate", "measure a matcher under a protocol", "--frames", "--seed", "--false-accepts", *reporting
    )
    evaluate.add_argument(
        "--protocol",
        default="cross-emotion",
        help="cross-emotion (the default), subject-split, one-shot or cross-session",
    )
    evaluate.add_argument("--repeats", type=int, metavar="N", help="splits to average: 10 for subject-split, else 1")
    evaluate.add_argument(
        "--train", nargs="+", default=[], metavar="EXPRESSION", help="cross-emotion's training expressions"
    )
    evaluate.add_argument("--source", default="", metavar="EXPRESSION[:LEVEL]", help="subject-split's probes")
    evaluate.add_argument("--target", default="neutral", metavar="EXPRESSION[:LEVEL]", help="subject-split's gallery")
    evaluate.add_argument(
        "--plots", metavar="FILE", help="also draw the CMC, ROC and confusion matrix: .png, .svg or .pdf"
    )

    kept = command(
        "evaluations", "list the evaluations that a project keeps, or show one", on_project=True, as_json=True
    )
    kept.add_argument("number", type=int, nargs="?", metavar="NUMBER")

    reproduce = command("reproduce", "rerun a paper's experiments on a data set, such as BU-4DFE or BU-3DFE")
    reproduce.add_argument("paper", metavar="PAPER", help="face-gcn or pls")
    reproduce.add_argument("scans", metavar="SCANS")
    reproduce.add_argument("-p", "--project", required=True, help="the .facegcn file")
    reproduce.add_argument("--frames", **SHARED_OPTIONS["--frames"])

    command("doctor", "check the detector, Qt and OpenGL, and say how to mend them")
    return top
