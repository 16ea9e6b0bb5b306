"""Print the landmark accuracy table.

python benchmarks/landmarks.py
"""

import numpy as np
from common import REAL_SCANS, SCANS, arguments, header, on_all_cores, row
from generators import cohort
from landmark_cases import CHILD_SIZE, Take, detect_real, detect_take, detect_turned, displaced_lip, skin_points
from scipy.stats import spearmanr

from facegcn_gui.core.geometry.alignment import fit_similarity
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.core.landmarks.face_model import completed
from facegcn_gui.core.landmarks.placing import on_surface
from facegcn_gui.core.landmarks.schemes import Scheme, anchor_point
from facegcn_gui.core.registration.register import register

WIDTHS = {"nose": (31, 35), "eye": (36, 39), "mouth": (48, 54)}
# Places on the generator's average face, in its axes: five on each cheek and three on the chin.
CHEEKS = [(side * x, y) for side in (-1, 1) for x, y in ((35, 10), (50, 5), (40, -10), (50, -20), (38, -35))]
CHIN = [(0, -62), (-15, -58), (15, -58)]


def takes(options, frames, people=None, expressions=None, **changes):
    """Each person makes one expression; the expressions take turns."""
    names = expressions or list(cohort.EXPRESSIONS)
    people = range(people or options.people)
    return [Take(options.seed, one, names[one % len(names)], frames, **changes) for one in people]


def detected(chosen):
    """found, truth, visible and expected errors, each (people, frames, 68, ...)."""
    return [np.array(column) for column in zip(*on_all_cores(detect_take, chosen), strict=True)]


def accuracy(found, truth, visible, first, last):
    errors = np.linalg.norm(found - truth, axis=-1)[..., first : last + 1][visible[..., first : last + 1]]
    text = f"{np.nanmean(errors):.2f} mm, 95th percentile {np.nanpercentile(errors, 95):.2f}"
    return f"{text}; {np.isnan(errors).mean():.1%} marked missing"


def coloured(options):
    found, truth, visible, expected = detected(takes(options, 6))
    row("Cohort, 17-67", accuracy(found, truth, visible, 17, 67))
    row("Cohort, jaw 0-16", accuracy(found, truth, visible, 0, 16))
    errors = np.linalg.norm(found - truth, axis=-1)
    known = visible & np.isfinite(errors)
    quarters = np.array_split(np.argsort(expected[known]), 4)
    pairs = ", ".join(f"{expected[known][part].mean():.1f} and {errors[known][part].mean():.1f}" for part in quarters)
    correlation = spearmanr(expected[known], errors[known])[0]
    row("Cohort, expected and true error, by quarter", f"{pairs} mm; rank correlation {correlation:.2f}")
    correlations = []
    for name, (a, b) in WIDTHS.items():
        widths = np.array([np.linalg.norm(points[:, 0, a] - points[:, 0, b], axis=1) for points in (found, truth)])
        correlations.append(f"{name} {np.corrcoef(widths[:, np.isfinite(widths[0])])[0, 1]:.2f}")
    row("Cohort, neutral widths against true ones across people", ", ".join(correlations))


def bare(options):
    row("Cohort without colour, 27-67", accuracy(*detected(takes(options, 6, look="bare"))[:3], 27, 67))


def photograph(options):
    row("Cohort, in the photograph, 17-67", accuracy(*detected(takes(options, 3, look="photograph"))[:3], 17, 67))


def still(options):
    found, _, visible, _ = detected(takes(options, 25, people=6, still=True))
    jitter = np.linalg.norm(found - np.ma.masked_invalid(found).mean(1, keepdims=True).filled(np.nan), axis=-1)[
        ..., 17:
    ][visible[..., 17:]]
    row("Cohort held still, 17-67, distance from each point's mean", f"{np.nanmean(jitter):.2f} mm")


def movement(points, truth):
    """(people, 68, 3) from the first frame to the middle one, with the head's true motion taken out."""
    middle, steady = truth.shape[1] // 2, np.isin(range(68), [0, 1, 15, 16, 27, 28, 36, 39, 42, 45]) * 1.0
    backs = [fit_similarity(true[middle], true[0], steady, rigid=True) for true in truth]
    return np.array([back(own[middle]) - own[0] for back, own in zip(backs, points, strict=True)])


def survival(found, true, counted):
    """The slope of detected vectors on true ones."""
    counted = counted & np.isfinite(found[..., 0])
    return f"{(found * true)[counted].sum() / (true**2)[counted].sum():.0%}"


def atypical(options):
    for title, changes in (("one-sided palsy", {}), ("palsy at a child's size", {"size": CHILD_SIZE})):
        found, truth, visible, _ = detected(takes(options, 2, palsy=True, **changes))
        moves = [movement(points, truth)[:, 17:] for points in (found, truth)]
        uneven = [move - move[:, ibug.MIRROR[17:] - 17] * [-1, 1, 1] for move in moves]
        seen = visible.all(1)[:, 17:]
        peak = survival(*moves, seen & (np.linalg.norm(moves[1], axis=-1) > 3 * changes.get("size", 1)))
        asymmetry = survival(*uneven, seen & seen[:, ibug.MIRROR[17:] - 17])
        row(f"Cohort, {title}", f"{asymmetry} of asymmetry and {peak} of peak movement survive")
    across, along, whole = np.nanmean(on_all_cores(displaced_lip, takes(options, 1)), 0)
    row(
        "Cohort, upper lip displaced by 5 mm",
        f"{whole:.0%} survives of the whole lip's; of one spot's, {across:.0%} across the lip and {along:.0%} along it",
    )


def custom(options):
    skin = cohort.model()["mean"][:6000]
    vertices = [np.argmin(np.hypot(*(skin[:, :2] - place).T) - 0.1 * skin[:, 2]) for place in CHEEKS + CHIN]
    people = on_all_cores(skin_points, [(take, vertices) for take in takes(options, 2)])
    people = [[(register(surface, core), surface, *rest) for core, surface, *rest in frames] for frames in people]
    errors = []
    for clicked in people[:4]:  # each of four people serves as the one clicked on, for all the others
        skin, _, places, _ = clicked[0]
        scheme = Scheme("", tuple(anchor_point("", "", place, skin) for place in places))
        for skin, surface, truth, visible in (frame for other in people if other is not clicked for frame in other):
            found = on_surface(surface, scheme.on_skin(skin)[0])
            errors.append(np.where(visible, np.linalg.norm(found - truth, axis=1), np.nan))
    cheeks, chin = (np.nanmean(part) for part in np.split(np.array(errors), [len(CHEEKS)], axis=1))
    row("Cohort, custom points clicked on another person", f"cheeks {cheeks:.2f} mm, chin {chin:.2f} mm")


def real(options):
    paths = {name: SCANS / path for name, (path, _) in REAL_SCANS.items()}
    found = dict(zip(paths, on_all_cores(detect_real, list(paths.values())), strict=True))
    truth = np.loadtxt(paths["james"].with_name("ibug68.csv"), delimiter=",", skiprows=1)[:, 1:]
    for first in (28, 17):
        row(f"james, {first}-67", accuracy(found["james"], truth, np.ones(68, bool), first, 67))
    lee = paths["lee-perry-smith"]
    references = {
        "lee-perry-smith": read_scan(lee).vertices[np.loadtxt(lee.with_name(f"{lee.stem}_landmarks_8.txt"), int)],
        "meshmonk": np.loadtxt(paths["meshmonk"].with_name("DemoFaceLandmarks.csv"), delimiter=","),
    }
    for name, own in (("lee-perry-smith", [36, 39, 42, 45, 27, 30, 48, 54]), ("meshmonk", [39, 42, 30, 48, 54])):
        errors = np.linalg.norm(found[name][own][:, None] - references[name], axis=2).min(1) * REAL_SCANS[name][1]
        row(f"{name}, its authors' {len(own)} points", f"{errors.mean():.2f} mm")


def rotations(options):
    for name, (path, mm_per_unit) in REAL_SCANS.items():
        path = SCANS / path
        upright = completed(on_all_cores(detect_real, [path])[0] * mm_per_unit)
        tasks = [
            (path, mm_per_unit, [options.seed, turn, unit], unit)
            for turn in range(options.turns)
            for unit in (1, 10, 1000)
        ]
        found = [points for points in on_all_cores(detect_turned, tasks) if points is not None]
        shifts = np.nanmean(np.linalg.norm(np.array(found) - upright, axis=2), axis=1)
        text = f"found {len(found)} of {len(tasks)}; {shifts.mean():.2f} mm from upright, worst scan {shifts.max():.2f}"
        row(f"{name}, turned, in mm, cm and m", text)


def main():
    cases = {case.__name__: case for case in (coloured, bare, photograph, still, atypical, custom, real, rotations)}
    parser = arguments(__doc__)
    parser.add_argument("--people", type=int, default=36)
    parser.add_argument("--turns", type=int, default=8)
    parser.add_argument("--only", nargs="+", choices=cases, default=list(cases))
    options = parser.parse_args()
    header("Case", "Result")
    for name in options.only:
        cases[name](options)


if __name__ == "__main__":
    main()
