"""How far the Farkas points are from their own definitions, before and after their rules.

The checker shares only the stated frame with the product. It cuts the mesh with trimesh, and takes each extreme from
the cut as it is, with no smoothing. A head without a true extreme, as of a receding chin, isn't counted for it.
"""

from functools import partial
from timeit import repeat

import numpy as np
import trimesh
from common import REAL_SCANS, SCANS, arguments, as_mesh, header, row
from generators import cohort

from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.landmarks.face_model import completed, rigid_head_pose
from facegcn_gui.core.landmarks.placing import automatic_points
from facegcn_gui.core.landmarks.schemes import built_in_scheme
from facegcn_gui.core.registration.register import register
from facegcn_gui.demo.heads import makehuman

MIDLINE = ("glabella", "sellion", "pronasale", "subnasale", "sublabiale", "pogonion", "gnathion")
WINGS = ("alare_right", "alare_left")
STEP_MM = 0.05


def outline(mesh, place, axis=0):
    """The cut across `axis` at `place`, as close-set points in the other two coordinates."""
    normal = np.eye(3)[axis]
    segments = np.delete(trimesh.intersections.mesh_plane(mesh, normal, (place + 1e-3) * normal), axis, 2)
    counts = (np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1) / STEP_MM).astype(int) + 2
    return np.concatenate([np.linspace(*ends, count) for ends, count in zip(segments, counts, strict=True)])


def skin(points):
    """The foremost of the (height, depth) points at each height, which leaves out the inside of the mouth."""
    levels = np.floor(points[:, 0] / STEP_MM / 2).astype(int)
    levels -= levels.min()
    front = np.full(levels.max() + 1, -np.inf)
    np.maximum.at(front, levels, points[:, 1])
    return points[points[:, 1] > front[levels] - 2]


def turning_point(points, low, high, sign):
    """The most forward (`sign` 1) or deepest (-1) true turn of a profile between two heights, or NaN."""
    points = points[(points[:, 0] > low - 3) & (points[:, 0] < high + 3)]
    for point in points[np.argsort(-sign * points[:, 1])]:
        if low < point[0] < high and sign * point[1] >= (sign * points[abs(points[:, 0] - point[0]) < 3, 1]).max():
            return point
    return np.full(2, np.nan)


def by_definition(mesh, face, plane_of):
    """Each midline point's (height, depth) on the cut that `plane_of` gives for it. All is in the head frame."""
    cuts = {name: skin(outline(mesh, plane_of[name])) for name in MIDLINE}
    brows, eyes, lip, chin = face[[21, 22], 1].mean(), face[[39, 42], 1].mean(), face[57, 1], face[8, 1]
    found = {
        "glabella": turning_point(cuts["glabella"], brows - 12, brows + 12, 1),
        "sellion": turning_point(cuts["sellion"], eyes - 8, brows - 4, -1),
        "pronasale": turning_point(cuts["pronasale"], face[33, 1], eyes - 15, 1),
        "sublabiale": turning_point(cuts["sublabiale"], (lip + 2 * chin) / 3, lip - 1, -1),
        "pogonion": turning_point(cuts["pogonion"], chin - 2, lip - 8, 1),
    }
    tip, lip_border, cut = found["pronasale"], face[51, 1:], cuts["subnasale"]
    between, (rise, run) = cut[(cut[:, 0] < tip[0]) & (cut[:, 0] > lip_border[0])], tip - lip_border
    found["subnasale"] = between[np.argmax(between @ [run, -rise])] if len(between) else np.full(2, np.nan)
    cut = outline(mesh, plane_of["gnathion"])
    cut = cut[(cut[:, 0] < chin + 12) & (cut[:, 0] > chin - 25)]
    cut = cut[cut[:, 1] > cut[:, 1].max() - 20]
    found["gnathion"] = cut[cut[:, 0].argmin()]
    return found


def wing_edges(mesh, face):
    """The x of each wing's outline from the front: where the surface last drops by 2 mm in half a millimetre."""
    cuts = [outline(mesh, height, 1) for height in face[[31, 35], 1].mean() + np.arange(3, 13)]
    places, edges = np.arange(10, 27, 0.1), []
    for side in (-1, 1):
        widths = [np.nan]
        for cut in cuts:
            across, depth = (cut[(cut[:, 1] > face[33, 2] - 25) & (abs(cut[:, 0]) < 28)] * [side, 1]).T
            front = np.array([depth[(across > x) & (across < x + 0.1)].max(initial=-99) for x in places])
            beyond = np.maximum.accumulate(front[::-1])[::-1]
            widths += places[:-5][(front[:-5] - beyond[5:] > 2) & (beyond[5:] > -99)].tolist()
        edges.append(side * np.fmax.reduce(widths))
    return np.array(edges)


def errors(mesh, core):
    """Returns (before and after, points) distances in mm. Gnathion's is in height, and alare's in width."""
    scheme, pose, surface = built_in_scheme("farkas"), rigid_head_pose(completed(core)), Surface(mesh)
    posed, face = trimesh.Trimesh(pose(mesh.vertices), mesh.triangles, process=False), pose(completed(core))
    skin = register(surface, core)
    before, after = (
        dict(zip(scheme.names, pose(automatic_points(one, core, np.ones(len(core)), surface, skin)[0]), strict=True))
        for one in (scheme.without_rules(), scheme)
    )
    found = by_definition(posed, face, {name: np.nan_to_num(after[name][0]) for name in MIDLINE})
    edges, rows = wing_edges(posed, face), []
    for points in (before, after):
        gaps = {name: points[name][1:] - found[name] for name in MIDLINE}
        gaps["gnathion"] = gaps["gnathion"][:1]
        rows.append([*map(np.linalg.norm, gaps.values()), *abs([points[name][0] for name in WINGS] - edges)])
    return np.array(rows)


def detected(mesh):
    from facegcn_gui.core.detection.detector import detect_landmarks

    return mesh, detect_landmarks(mesh).points


def heads(seed, people):
    """Yields a title with its meshes and their 68 points."""
    ict, other, seeds = cohort.model(), makehuman(), [[seed, person] for person in range(people)]
    shapes = [
        ict["mean"] + np.tensordot(np.random.default_rng(one).normal(size=100), ict["identity"], 1) for one in seeds
    ]
    yield "ICT heads", [(Mesh(one.astype("f4"), ict["triangles"].astype("i4")), one[ict["ibug68"]]) for one in shapes]
    shapes = [other.person(np.random.default_rng(one)) for one in seeds]
    yield "MakeHuman heads", [(Mesh(one, other.triangles), one[other.ibug68].astype(float)) for one in shapes]
    frames = [next(cohort.scan(*one, "Happy", 1, textured=False)) for one in seeds]
    yield "Cohort scans", [(as_mesh(frame), frame.ibug68) for frame in frames]


def main():
    parser = arguments(__doc__)
    parser.add_argument("--people", type=int, default=20)
    options = parser.parse_args()
    groups = list(heads(options.seed, options.people)) if options.people else []
    for name, (path, mm_per_unit) in REAL_SCANS.items():
        groups.append((name, [detected(read_scan(SCANS / path).scaled(mm_per_unit))]))
    header("Median mm, anchor → rule (heads)", *MIDLINE, *WINGS)
    for title, faces in groups:
        table = np.ma.masked_invalid([errors(*face) for face in faces])
        cells = zip(*np.ma.median(table, 0).filled(np.nan), table[:, 1].count(0), strict=True)
        row(title, *(f"{before:.1f} → {after:.1f} ({count})" if count else "none" for before, after, count in cells))
        row("within 1 mm", *(f"{share:.0%}" for share in (table[:, 1] <= 1).mean(0).filled(np.nan)))
    if options.people:
        mesh, core = groups[2][1][0]
        place = partial(automatic_points, built_in_scheme("farkas"), core, np.ones(len(core)), Surface(mesh))
        print(f"Placing the scheme on a cohort scan takes {1000 * min(repeat(place, number=1, repeat=30)):.1f} ms")


if __name__ == "__main__":
    main()
