"""The arguments of the commands that check landmarks."""

from .command import AddCommand
from .study import SCHEME_HELP


def add_checking_commands(command: AddCommand) -> None:
    scheme = command("scheme", "list, add or write the project's own landmark schemes", on_project=True)
    scheme.add_argument("name", metavar="NAME", nargs="?", default="", help="the scheme to show, add or write")
    scheme.add_argument(
        "--from",
        dest="source",
        metavar="FILE",
        help="add it from a scheme file, or from landmarks on some of the scans",
    )
    scheme.add_argument("--frame", metavar="SUBJECT/SEQUENCE/FRAME", default="", help="the scan that FILE belongs to")
    scheme.add_argument("-o", "--out", metavar="OUT.json", help="write it as a scheme file")

    review = command(
        "review", "list the points most likely to be wrong, worst first", on_project=True, of_set=True, as_json=True
    )

    sheet = command("sheet", "draw all scans with their points, oddest first", on_project=True, of_set=True)
    sheet.add_argument("-o", "--out", metavar="OUT.png", required=True)
    sheet.add_argument("--point", metavar="NAME", help="show this landmark close up, in place of whole faces")
    sheet.add_argument("--sequence", metavar="SUBJECT/SEQUENCE", help="show every frame of this sequence")

    compare = command(
        "compare",
        "errors by landmark, between two raters or a rater and the detector",
        on_project=True,
        of_set=True,
        as_json=True,
    )
    compare.add_argument("other", metavar="OTHER", nargs="?", help="another rater's project; the detector by default")
    against = compare.add_mutually_exclusive_group()
    against.add_argument("--other-set", metavar="NAME", help="the other rater's landmark set, such as 'second pass'")
    against.add_argument("--audit", action="store_true", help="compare with the clicks of the blind audits")
    compare.add_argument(
        "--with-accepted", action="store_true", help="also count points that one rater accepted and the other placed"
    )
    compare.add_argument("-o", "--out", metavar="TABLE.csv", help="write the table, as CSV or .xlsx")
    compare.add_argument("--plot", metavar="FILE", help="write Bland-Altman plots, as .png, .svg or .pdf")

    for parser in (review, sheet, compare):
        parser.add_argument("--scheme", metavar="NAME", help=SCHEME_HELP)
