"""Print rank-1 identification across expressions, with detected landmarks.

python benchmarks/matching.py COHORT.py FOLDER
"""

import subprocess
import sys
from pathlib import Path

from common import arguments, header, row

from facegcn_gui import api
from facegcn_gui.core.matching.methods import METHODS
from facegcn_gui.core.project.project import Project
from facegcn_gui.core.workflows.train import train

ENROLLED = ("Angry", "Disgust", "Fear")


def main():
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path, help="where the scans are written; use one for each seed")
    parser.add_argument("--people", type=int, default=20)
    options = parser.parse_args()
    if not (options.folder / "scans").exists():
        choices = f"--subjects {options.people} --frames 4 --format ply --seed {options.seed}".split()
        subprocess.run([sys.executable, "-B", options.cohort, options.folder, *choices], check=True, stdout=sys.stderr)
    api.detect(options.folder / "scans", options.folder / "matching.facegcn")
    header("Method", "Probes ranked first")
    with Project(options.folder / "matching.facegcn") as project:
        probes = [sequence for sequence in project.sequences() if sequence.name not in ENROLLED]
        for name, method in METHODS.items():
            model = train(project, name, gallery=[one for one in project.sequences() if one not in probes])
            right = sum(api.identify(project, probe.label, model=model).decision == probe.subject for probe in probes)
            row(method.title, f"{right} of {len(probes)}, among {len(model.subjects)} people")


if __name__ == "__main__":
    main()
