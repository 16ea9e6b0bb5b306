"""The arguments of the commands that place points by example and by tracking."""

from .command import AddCommand
from .study import SCHEME_HELP


def add_skin_commands(command: AddCommand) -> None:
    summary = "learn from corrected, accepted or imported points, and give them to the other frames"
    place = command("place", summary, on_project=True, of_set=True)
    place.add_argument("--scheme", help=f"{SCHEME_HELP}; by default a set's own, or every point that has examples")
    instead = place.add_mutually_exclusive_group()
    instead.add_argument("--dry-run", action="store_true", help="only show the gain that is expected")
    instead.add_argument("--undo", action="store_true", help="take back learnt and steadied points, unless accepted")

    steady = command("steady", "make the detected landmarks follow the tracked skin", on_project=True)
    steady.add_argument("sequences", metavar="SUBJECT/SEQUENCE", nargs="*", help="all by default")
