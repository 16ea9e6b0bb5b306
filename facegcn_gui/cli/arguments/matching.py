"""The arguments of the commands that match faces."""

import argparse
from typing import Any

from .command import AddCommand

METHOD_HELP = "best (the default), surface, facegcn, pls, mlr, mlp or baseline; add variants with +, as in pls+extended"
PROBE_HELP = "SUBJECT/SEQUENCE, a scan or a folder of frames"
SHARED_OPTIONS: dict[str, dict[str, Any]] = {
    "--frames": {"type": int, "default": 8, "metavar": "N", "help": "the most frames to use of each sequence (8)"},
    "--seed": {"type": int, "default": 0},
    "--false-accepts": {
        "type": float,
        "default": 0.01,
        "metavar": "RATE",
        "help": "how often a stranger may be named (0.01)",
    },
    "--plots": {"metavar": "FILE", "help": "also draw the CMC, ROC, DET and scores: .svg, .pdf or .png"},
    "--export-scores": {"metavar": "FILE", "help": "also write every score: .csv, .xlsx or .npz"},
    "--report": {"metavar": "FILE.html", "help": "also write a report with pictures"},
    "--pseudonyms": {"action": "store_true", "help": "replace the names in the report"},
    "--no-faces": {"action": "store_true", "help": "leave pictures of faces out of the report"},
}


def add_matching_commands(command: AddCommand) -> None:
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
    explain.add_argument("--evaluation", type=int, metavar="NUMBER", help="explain its match in that kept evaluation")

    outputs = ("--plots", "--export-scores")
    evaluate = matching(
        "evaluate", "measure a matcher under a protocol", "--frames", "--seed", "--false-accepts", *outputs, *reporting
    )
    evaluate.add_argument("--scores", metavar="FILE", help="another matcher's scores, in place of --method")
    evaluate.add_argument("--embeddings", metavar="FILE", help="another matcher's embeddings, in place of --method")
    evaluate.add_argument(
        "--protocol", help="cross-emotion (the default), subject-split, one-shot, open-set or cross-session"
    )
    evaluate.add_argument(
        "--repeats", type=int, metavar="N", help="splits to average: 10 for subject-split, 3 for open-set, else 1"
    )
    evaluate.add_argument(
        "--train", nargs="+", default=[], metavar="EXPRESSION", help="cross-emotion's training expressions"
    )
    evaluate.add_argument("--source", default="", metavar="EXPRESSION[:LEVEL]", help="subject-split's probes")
    evaluate.add_argument("--target", default="neutral", metavar="EXPRESSION[:LEVEL]", help="subject-split's gallery")

    kept = command(
        "evaluations",
        "list the evaluations that a project keeps, show one, or compare several",
        on_project=True,
        as_json=True,
    )
    kept.add_argument("numbers", type=int, nargs="*", metavar="NUMBER")
    for option in outputs:
        kept.add_argument(option, **SHARED_OPTIONS[option])

    reproduce = command("reproduce", "rerun a paper's experiments on a data set, such as BU-4DFE or BU-3DFE")
    reproduce.add_argument("paper", metavar="PAPER", help="face-gcn or pls")
    reproduce.add_argument("scans", metavar="SCANS")
    reproduce.add_argument("-p", "--project", required=True, help="the .facegcn file")
    reproduce.add_argument("--frames", **SHARED_OPTIONS["--frames"])
