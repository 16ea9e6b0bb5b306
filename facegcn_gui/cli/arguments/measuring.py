"""The arguments of the commands that measure faces."""

from .command import AddCommand
from .study import SCHEME_HELP

SEQUENCE_HELP = "take only this SUBJECT, SUBJECT/SESSION/SEQUENCE or COLUMN=VALUE"
ADD_HELP = (
    "keep a measurement in the project. KIND is distance, surface-distance, angle, displacement or ratio, as in"
    " displacement:left_mouth_corner; start with NAME= to name it. 'farkas' and 'asymmetry' add standard sets,"
    " and a scheme's .json file adds what it holds"
)


def add_measuring_commands(command: AddCommand) -> None:
    measure = command("measure", "take the project's measurements on every sequence", on_project=True, of_set=True)
    repeated = {
        "--add": ("KIND:POINT[,POINT]", ADD_HELP),
        "--remove": ("NAME", "take a measurement out of the project"),
        "--only": ("NAME", "give only this measurement"),
        "--sequence": ("NAME", SEQUENCE_HELP),
    }
    for flag, (metavar, help) in repeated.items():
        measure.add_argument(flag, action="append", default=[], metavar=metavar, help=f"{help}; may be repeated")
    measure.add_argument("-o", "--out", metavar="TABLE", help="write a .csv or .xlsx table, in place of printing one")
    measure.add_argument("--by-frame", action="store_true", help="give a row for each frame: the curves themselves")
    measure.add_argument("--plot", metavar="FIGURE", help="overlay the curves in a .svg, .pdf or .png file")
    measure.add_argument("--from-onset", action="store_true", help="in the plot, start each sequence at its onset")
    measure.add_argument("--share", metavar="SCHEME", help="write the landmarks and measurements to a .json file")

    align = command("align", "write landmarks in the head frame, or the mean face", on_project=True, of_set=True)
    align.add_argument("-o", "--out", help="the coordinates: a .csv, .xlsx, .tps, .nts or .npz file")
    align.add_argument("--procrustes", action="store_true", help="align them by Procrustes analysis, at size 1")
    align.add_argument("--by-frame", action="store_true", help="give every frame, and not only each rest frame")
    align.add_argument("--scheme", help=f"{SCHEME_HELP}; by default the set's own")
    align.add_argument("--mean-face", metavar="MESH", help="write the mean face as a .ply or .obj file")
    align.add_argument(
        "--sequence", action="append", default=[], metavar="NAME", help=f"{SEQUENCE_HELP}; may be repeated"
    )
