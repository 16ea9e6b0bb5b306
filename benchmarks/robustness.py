"""Print the table for killed processes, damaged files and large inputs. Linux only.

python benchmarks/robustness.py
"""

import argparse
import os
import runpy
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pyvista
import trimesh
from common import header, peak_gigabytes, row
from PIL import Image

from facegcn_gui import api
from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.io.landmark_files.formats import FORMATS, read_specimens, write_specimens
from facegcn_gui.core.io.landmark_files.landmark_csv import read_landmarks
from facegcn_gui.core.io.landmark_files.specimen import Specimen
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.jobs.workers import stop_workers
from facegcn_gui.core.project.project import Project
from facegcn_gui.demo.cohort import SyntheticSequence, perform, write_sequence
from facegcn_gui.demo.heads import makehuman

KILLS = {"edit": 150, "detect": 35, "train": 15}
MUTATIONS = 1000
SCAN_FILES = str(Path(__file__).parent.parent / "tests/scan_files.py")
# Edits without end on one thread, printing each once it is acknowledged, while the named job runs on another.
VICTIM = """
import itertools, sys, threading, numpy as np
import facegcn_gui as api
from facegcn_gui.core.project import edits
project, job, count = api.Project("p.facegcn"), sys.argv[1], itertools.count(int(sys.argv[2]))
[frame] = project.catalogue.frames(project.catalogue.sequence("Demo01/Neutral"))
nose = project.sets.scheme("detected").points[30]
def edit():
    for number in count:
        project.history.apply(edits.move_point(frame, nose, np.array([number / 1e6, -35, 40]), str(number)))
        print(number, flush=True)
def report(stage, done, total):
    if done and not editor.ident and stage.startswith(("Detect", "Train")):
        editor.start()
editor = threading.Thread(target=edit)
if job == "detect":
    api.detect("scans", project, again=True, job=api.Job(report))
elif job == "train":
    api.train(project, job=api.Job(report))
else:
    edit()
"""
SCRUBBER = """
from pathlib import Path
from PySide6.QtWidgets import QApplication
from facegcn_gui.ui.app import run_window
def start(session):
    def step():
        playback, display = session.playback, session.display
        if playback.frame and not session.tasks.pending and not display.loader.busy and display.scene.paths:
            following = playback.position + 3
            QApplication.quit() if following >= len(playback.frames) else playback.seek(following)
    session.display.scene_changed.connect(step)
    session.opener.open(Path({!r}))
run_window(start)
"""


def kills(folder, rng):
    for person in range(2):
        for expression, frames in (("Neutral", 1), ("Happy", 12)):
            write_sequence(SyntheticSequence(folder / "scans", person, expression, frames))
    api.detect(folder / "scans", folder / "p.facegcn")
    stop_workers()
    kept, latest = Counter(), 0
    for job in rng.permutation(np.repeat(list(KILLS), list(KILLS.values()))):
        command = [sys.executable, "-c", VICTIM, job, str(latest + 2)]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True, start_new_session=True) as victim:
            printed = victim.stdout.readline()
            time.sleep(rng.uniform(0, 0.3))
            os.killpg(victim.pid, signal.SIGKILL)
            latest = int((printed + victim.stdout.read()).rpartition("\n")[0].split()[-1])
        with Project(folder / "p.facegcn") as project:
            [stored] = project.sets.corrections(project.catalogue.sequence("Demo01/Neutral")).values()
            sound = project.database.rows("PRAGMA integrity_check")[0][0] == "ok"
            detected = sum(tally.landmarked for tally in project.catalogue.tallies().values())
            kept[job] += sound and int(stored.author) >= latest and detected == 26
    row(
        "Killed at random: the project opens with every acknowledged edit",
        ", ".join(f"{kept[job]} of {KILLS[job]} during {job}" for job in KILLS),
    )


def samples(folder):
    """Small sound files, and the function that reads each."""
    box = trimesh.creation.box()
    for suffix in (".stl", ".glb"):
        box.export(folder / f"box{suffix}")
    for suffix in (".vtk", ".vtp"):
        pyvista.wrap(box).save(folder / f"box{suffix}", binary=False)
    for path, scan in runpy.run_path(SCAN_FILES)["write_one_of_each"](folder).items():
        yield path, lambda _, scan=scan: read_scan(scan)
    yield from ((path, read_scan) for path in sorted(folder.glob("box.*")))
    two = Specimen(np.array([(1.5, -2, 3), (np.nan,) * 3]), ("a", "b"), "s/t/0", "LPS")
    for name, format in FORMATS.items():
        if format.write:
            write_specimens(folder / f"{name}{format.suffixes[0]}", [two], name)
            yield folder / f"{name}{format.suffixes[0]}", read_specimens
    write_specimens(folder / "wide.xlsx", [two], "wide")
    (folder / "points.lm3").write_text("Notes\n2 landmarks\na\n1 2 3\nb\n4 5 6\n")
    (folder / "named.csv").write_text("specimen,index,name,x,y,z\nA,0,prn,1.5,2,3\nA,1,gn,,,\n")
    (folder / "rows.txt").write_text("A 1 2 3 4 5 6 7 8 9\nB 1 2 3 4 5 6 7 8 9\n")
    yield from ((folder / name, read_specimens) for name in ("wide.xlsx", "points.lm3", "named.csv", "rows.txt"))
    (folder / "points.csv").write_text(
        "subject,sequence,frame,index,x,y,z,reach_first,locked,exported_x,exported_y,exported_z\n"
        "A,b,0,30,1.5,2,3,start,true,1.5,2,3\nA,b,1,8,,,,,false,,,\n"
    )
    yield folder / "points.csv", read_landmarks


def fuzz(folder, rng):
    outcomes, slowest, files = Counter(), 0, list(samples(folder))
    for path, read in files:
        clean = path.read_bytes()
        read(path)
        for _ in range(MUTATIONS):
            data = bytearray(clean)
            for _ in range(rng.integers(1, 4)):
                start, source = rng.integers(len(clean), size=2)
                noise = [rng.bytes(rng.integers(4)), clean[source : source + rng.integers(30)], b"-9e99", b"99999"][
                    rng.integers(4)
                ]
                data[start : start + rng.choice([0, 1, 4, 10_000], p=[0.3, 0.4, 0.25, 0.05])] = noise
            path.write_bytes(data)
            start = time.perf_counter()
            try:
                read(path)
                outcomes["read"] += 1
            except FaceGCNError as error:
                is_named = path.name in str(error) or str(folder) in str(error)  # a material is known by its scan
                outcomes["refused in one line" if "\n" not in str(error) and is_named else "refused badly"] += 1
            except Exception as error:
                outcomes[f"{type(error).__name__} from {path.suffix}"] += 1
            slowest = max(slowest, time.perf_counter() - start)
        path.write_bytes(clean)
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.most_common())
    row(f"{MUTATIONS:,} damaged copies of each of {len(files)} formats", f"{counts}; slowest {slowest:.1f} s")


def dense(folder, _):
    [vertices], skin = perform(SyntheticSequence(folder, 0, "Neutral", 1))
    mesh = Mesh(vertices, makehuman().triangles, texture=skin).split_at_seams()
    points, triangles = np.hstack([mesh.vertices, mesh.texture.uv]), mesh.triangles
    while len(points) < 2e6:
        some = np.arange(min(len(triangles), int(2.02e6 - len(points)) * 2 // 3))
        points, triangles = trimesh.remesh.subdivide(points, triangles, None if len(points) < 5e5 else some)
    (folder / "huge").mkdir()
    with (folder / "huge/huge.obj").open("w") as file:
        np.savetxt(file, points[:, :3], "v %.4f %.4f %.4f")
        np.savetxt(file, points[:, 3:], "vt %.6f %.6f")
        np.savetxt(file, triangles.repeat(2, axis=1) + 1, "f %d/%d %d/%d %d/%d")
    Image.fromarray(skin.image).resize((8192, 8192)).save(folder / "huge/huge.jpg")
    in_window(f"{len(points):,} vertices with an 8k texture", folder, "huge")


def long(folder, _):
    write_sequence(SyntheticSequence(folder, 0, "Happy", 50))
    for number in range(50, 1000):
        shutil.copy(folder / f"Demo01/Happy/{number % 50:03d}.ply", folder / f"Demo01/Happy/{number:03d}.ply")
    in_window("1,000 frames", folder, "Demo01")


def in_window(title, folder, scans):
    peak, taken = peak_gigabytes(["-c", SCRUBBER.format(scans)], folder)
    row(f"{title}, opened in the window, detected and scrubbed", f"{peak:.1f} GB at most, {taken:.0f} s")


def main():
    cases = {case.__name__: case for case in (kills, fuzz, dense, long)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=cases, default=list(cases))
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    header("Case", "Result")
    for name in options.only:
        with tempfile.TemporaryDirectory() as folder:
            os.environ.update(XDG_CACHE_HOME=f"{folder}/.cache", XDG_DATA_HOME=f"{folder}/.data")
            cases[name](Path(folder), np.random.default_rng(options.seed))


if __name__ == "__main__":
    main()
