"""Print each matcher's figures on generated hand-held scans: smooth, without colour, and often cropped to the face.

python benchmarks/hand_held_matching.py FOLDER

Each person has one scan at rest, which is enrolled, and one with an expression. Most have their eyes shut in one.
"""

import argparse
import sys
from pathlib import Path

from cohorts import write_frames
from generators import DATA
from kinect_matching import METHODS, print_figures

from facegcn_gui import api
from facegcn_gui.core.project.project import Project

sys.path.append(str(Path(__file__).parent.parent / "scripts"))
from repeat_scans import TAKES, scans_of_person
from training_faces import Scanner


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=3000, help="the first person's; those under 400 were fitted on")
    parser.add_argument("--people", type=int, default=25)
    parser.add_argument("--methods", nargs="+", default=METHODS)
    options = parser.parse_args()
    for seed in range(options.seed, options.seed + options.people):
        scans = scans_of_person(DATA / "ict-facekit/model.npz", DATA / "london-faces", seed, held_out=True)
        for (scanner, at_rest), (mesh, _) in zip(TAKES, scans, strict=True):
            if scanner == Scanner.HAND_HELD:
                name = "neutral" if at_rest else "expression"
                write_frames([mesh.without_colour()], options.folder / f"scans/S{seed}/{name}")
    api.detect(options.folder / "scans", options.folder / "hand-held.facegcn")
    with Project(options.folder / "hand-held.facegcn") as project:
        print_figures(project, options.methods, lambda _: True)


if __name__ == "__main__":
    main()
