"""The arguments of the command that compares two scans."""

from .command import AddCommand

FACE_HELP = "SUBJECT/SEQUENCE, a scan, a folder of frames, or a mean face: 'mean', or such as 'mean:group=control'"


def add_difference_command(command: AddCommand) -> None:
    summary = "measure the distance and the volume between two faces"
    added = command("difference", summary, on_project=True, as_json=True, of_set=True)
    for name in ("before", "after"):
        added.add_argument(name, metavar=name.upper(), help=FACE_HELP)
        added.add_argument(f"--{name}-frame", type=int, metavar="N", help="its frame (the one at rest)")
    added.add_argument(
        "--align-on",
        default="unchanged",
        metavar="REGION[,REGION]",
        help="regions such as forehead,nose (unchanged: the skin that is the same on both)",
    )
    added.add_argument("-o", "--out", metavar="TABLE.csv", help="also write the figures by region: .csv or .xlsx")
    added.add_argument("--figure", metavar="FILE", help="also draw both faces, the map and a section: .png, .svg, .pdf")
    section = added.add_mutually_exclusive_group()
    section.add_argument("--profile", type=float, metavar="MM", help="cut down the face this far left of the midline")
    section.add_argument("--across", type=float, metavar="MM", help="cut across the face at this height")
