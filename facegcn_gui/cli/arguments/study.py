"""The arguments of the commands that open, detect, import and export."""

from .command import AddCommand

FORMATS_HELP = ".csv, .xlsx, .txt, .tps, .nts, .pts, .mrk.json, .fcsv, .pp, .ljson, .npz, .npy, .bnd, .xyz"
SCHEME_HELP = "ibug68, bu83, farkas, mediapipe468, custom, or a scheme's .json file"
LAYOUT_HELP = "the parts of each path below SCANS, as in {group}/{subject}/{session}/{sequence}_{frame}"


def add_study_commands(command: AddCommand) -> None:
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
        help="wide (a row for each specimen) or slicer-table for .csv; morphologika for .txt; obj for --meshes",
    )
    export.add_argument("--scheme", help=f"{SCHEME_HELP}; by default ibug68, or an imported set's own")
    export.add_argument("--augmented", action="store_true", help="add Face-GCN's augmented points")
    export.add_argument("--still-head", action="store_true", help="cancel head motion")
    export.add_argument("--ras", action="store_true", help="write 3D Slicer's formats as RAS, not LPS")
    instead = export.add_mutually_exclusive_group()
    instead.add_argument("--patches", action="store_true", help="write Face-GCN's tensors and graph instead (.npz)")
    instead.add_argument("--descriptors", action="store_true", help="write the PLS ratios instead (.csv)")
    instead.add_argument("--animation", metavar="SUBJECT/SEQUENCE", help="write an animation instead (.gif or .mp4)")
    instead.add_argument("--meshes", action="store_true", help="write the template on every frame instead, to a folder")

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
