"""The arguments of the commands that check landmarks."""

from .command import AddCommand


def add_checking_commands(command: AddCommand) -> None:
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
