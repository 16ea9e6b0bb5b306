"""Write a synthetic cohort of scanner-like 4D face sequences with true landmarks.

Faces come from the ICT-FaceKit morphable model. Like a real scanner, every frame is meshed
afresh (no shared topology), has depth noise and holes at depth jumps, and every sequence has
its own pose, lighting, white balance and a slight change of shape.
Units are millimetres; +y is up, +z is the front.

    python -m benchmarks.generators.cohort OUT --subjects 3 --frames 20 --format wrl

writes OUT/scans/F001/Happy/000.wrl (+ 000.jpg), the BU-4DFE layout, and
OUT/truth/F001/Happy.npz with `ibug68` (frames, 68, 3), `visible` (frames, 68), `intensity` (frames,),
and `skin` (frames, 200, 3) with `skin_visible`: the same spots of forehead, cheeks, nose and chin on everyone.
`scan()` yields the same frames in memory.
"""

import argparse
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from . import DATA
from .scanner import BOTTOM, TOP, Frame, Scanner, capture, nearest_hits
from .writers import WRITERS, write_sequence

MODEL = DATA / "ict-facekit/model.npz"

# Peak blendshape weights; a name without a side stands for both sides.
EXPRESSIONS = {
    "Angry": {"browDown": 0.9, "eyeSquint": 0.6, "mouthPress": 0.7, "mouthShrugLower": 0.4, "noseSneer": 0.3},
    "Disgust": {"noseSneer": 0.9, "mouthUpperUp": 0.7, "browDown": 0.6, "eyeSquint": 0.5, "mouthFrown": 0.4},
    "Fear": {"browInnerUp": 0.8, "eyeWide": 0.8, "mouthStretch": 0.7, "jawOpen": 0.25, "mouthLowerDown": 0.3},
    "Happy": {"mouthSmile": 0.9, "cheekSquint": 0.6, "jawOpen": 0.15, "mouthUpperUp": 0.3, "mouthLowerDown": 0.3},
    "Sad": {"browInnerUp": 0.7, "mouthFrown": 0.9, "mouthShrugLower": 0.6, "eyeBlink": 0.25},
    "Surprise": {"browInnerUp": 0.9, "browOuterUp": 0.9, "eyeWide": 0.7, "jawOpen": 0.65},
}
SKIN_END, TEETH_START, EYES_START = 11248, 17039, 21451  # vertex ranges of the model's parts
DAY_TO_DAY = 0.12  # change of one face between takes, as a share of the spread between people
ALBEDO_PX = 4  # pixels per millimetre


@cache
def model() -> dict[str, np.ndarray]:
    with np.load(MODEL) as file:
        return {key: file[key].astype(np.float32) if file[key].dtype == np.float16 else file[key] for key in file}


@cache
def skin_vertices(count: int = 200) -> np.ndarray:
    """Evenly spread vertices of the front of the face, clear of the eyes and the parting of the lips."""
    mean, marks = model()["mean"][:SKIN_END], model()["mean"][model()["ibug68"]]
    front = mean[:, 2] > nearest_hits(model()["mean"][model()["triangles"]], mean[:, :2].copy())[2] - 0.5
    inside = np.hypot(mean[:, 0] / 62, (mean[:, 1] - marks[30, 1]) / 82) < 1
    clear = KDTree(np.concatenate([marks[36:48], marks[60:]])).query(mean)[0] > 8
    candidates = np.flatnonzero(front & inside & clear)
    chosen, gaps = [], np.full(len(candidates), np.inf)
    for _ in range(count):
        chosen.append(candidates[gaps.argmax()])
        gaps = np.minimum(gaps, np.linalg.norm(mean[candidates] - mean[chosen[-1]], axis=1))
    return np.array(chosen)


def albedo_pixels(points: np.ndarray) -> np.ndarray:
    return (points[..., :2] * [1, -1] + [130, 150]) * ALBEDO_PX


def paint_albedo(rng: np.random.Generator) -> np.ndarray:
    """Paint one person's skin, brows and lips over the mean face as seen from the front."""
    size = (260 * ALBEDO_PX, 350 * ALBEDO_PX)
    marks = albedo_pixels(model()["mean"][model()["ibug68"]])
    marks[17:27] += rng.normal(0, 1.0 * ALBEDO_PX, (10, 2))  # paint never follows the landmarks exactly
    marks[27:] += rng.normal(0, 0.5 * ALBEDO_PX, (41, 2))
    tone = rng.choice([0.0, 0.25, 0.55, 0.9]) + rng.uniform(0, 0.1)
    skin = (1 - tone) * np.array([228, 184, 160]) + tone * np.array([112, 76, 58])
    hair = np.array([70, 50, 38]) * rng.uniform(0.4, 1.3) * (1 - tone / 2)
    image = Image.new("RGB", size, tuple(skin.astype(int)))
    draw = ImageDraw.Draw(image)

    def outline(points: np.ndarray) -> list[tuple[float, float]]:
        return [tuple(point) for point in points.tolist()]

    draw.polygon(outline(marks[48:60]), fill=tuple((skin * [0.86, 0.62, 0.66]).astype(int)))
    for brow in (marks[17:22], marks[22:27]):
        draw.line(outline(brow), fill=tuple(hair.astype(int)), width=int(rng.uniform(4, 7) * ALBEDO_PX), joint="curve")
    for lashes in (marks[36:40], marks[42:46]):
        draw.line(outline(lashes), fill=tuple((hair * 0.7).astype(int)), width=int(1.5 * ALBEDO_PX))
    for x, y in rng.uniform([60, 80], [200, 230], (rng.integers(0, 5), 2)) * ALBEDO_PX:
        draw.ellipse([x - 4, y - 4, x + 4, y + 4], fill=tuple((skin * 0.6).astype(int)))
    albedo = np.asarray(image.filter(ImageFilter.GaussianBlur(3)), np.float32)
    for cells, strength in ((14, 0.03), (70, 0.015), (400, 0.02)):
        noise = Image.fromarray(rng.normal(1, strength, (cells, cells)).astype(np.float32))
        albedo = albedo * np.asarray(noise.resize(size, Image.Resampling.BICUBIC))[..., None]
    return albedo


def surface_colours(rest: np.ndarray, vertex: np.ndarray, albedo: np.ndarray, iris: np.ndarray) -> np.ndarray:
    """Colour of surface points, given their place on the mean face and a vertex of their triangle."""
    x, y = np.clip(albedo_pixels(rest).astype(int), 0, np.array(albedo.shape[1::-1]) - 1).T
    colours = albedo[y, x]
    colours[vertex >= SKIN_END] = (70, 30, 32)
    colours[(vertex >= 13294) & (vertex < 14062)] = (170, 110, 105)
    colours[vertex >= TEETH_START] = (205, 198, 180)
    eye = vertex >= EYES_START
    centre = model()["mean"][22221:23021].mean(0)
    radius = np.hypot(np.abs(rest[eye, 0]) - abs(centre[0]), rest[eye, 1] - centre[1])[:, None]
    colours[eye] = np.where(radius < 2.2, 12, np.where(radius < 5.9, iris, (218, 210, 204)))
    return colours


def expression_weights(name: str, rng: np.random.Generator) -> np.ndarray:
    """One person's own way of making an expression, with some asymmetry and stray actions."""
    shapes = [shape.removesuffix("_L").removesuffix("_R") for shape in model()["expression_names"]]
    gain = {shape: peak * rng.uniform(0.55, 1.15) for shape, peak in EXPRESSIONS[name].items()}
    weights = np.array([gain.get(shape, 0) for shape in shapes]) * rng.uniform(0.88, 1.12, len(shapes))
    stray = rng.random(len(shapes)) < 0.12
    stray &= [not shape.startswith(("eyeLook", "mouthClose")) for shape in shapes]
    return np.clip(weights + stray * rng.uniform(0, 0.2, len(shapes)), 0, 1)


def performance(name: str, frames: int, rng: np.random.Generator) -> np.ndarray:
    """Blendshape weights per frame: each action has its own timing, and the eyes blink and wander."""
    shapes = model()["expression_names"]
    actions, action = np.unique([shape.split("_")[0] for shape in shapes], return_inverse=True)
    start, rise, fall, end = rng.uniform([0.02, 0.15, 0.15, 0.8], [0.2, 0.3, 0.3, 1.0], (len(actions), 4))[action].T
    time = np.linspace(0, 1, frames, endpoint=False)[:, None]
    ramp = np.clip(np.minimum((time - start) / rise, (end - time) / fall), 0, 1)
    weights = expression_weights(name, rng) * ramp**2 * (3 - 2 * ramp)
    blink = np.isin(shapes, ["eyeBlink_L", "eyeBlink_R"])
    weights[:, blink] = np.maximum(weights[:, blink], np.exp(-(((time - rng.uniform(0.1, 0.95)) / 0.025) ** 2)))
    glance = rng.uniform(-0.4, 0.4) * np.sin(2 * np.pi * rng.uniform(0.5, 1.5) * time)
    weights[:, np.isin(shapes, ["eyeLookOut_L", "eyeLookIn_R"])] = glance.clip(0)
    weights[:, np.isin(shapes, ["eyeLookIn_L", "eyeLookOut_R"])] = (-glance).clip(0)
    return weights.astype(np.float32)


class ModelScanner(Scanner):
    """Looks at a face from the morphable model, with painted skin."""

    def __init__(
        self, points: np.ndarray, albedo: np.ndarray, iris: np.ndarray, light: np.ndarray, balance: np.ndarray
    ):
        self.albedo, self.iris, self.balance = albedo, iris, balance
        triangles = model()["triangles"]
        corners = points[triangles]
        face_normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        normals = np.stack([np.bincount(triangles.ravel(), n.repeat(3), len(points)) for n in face_normals.T], 1)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
        shade = 0.42 + 0.62 * np.clip(normals @ light, 0, 1)
        self.attributes = np.column_stack([model()["mean"], shade]).astype(np.float32)
        self.corners = corners

    def look(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        triangle, weights, depth = nearest_hits(self.corners, np.ascontiguousarray(xy))
        hit = triangle >= 0
        corners = model()["triangles"][triangle[hit]]
        values = np.einsum("nk,nkc->nc", weights[hit].astype(np.float32), self.attributes[corners])
        colours = np.full((len(xy), 3), 24, np.float32)
        colours[hit] = (
            surface_colours(values[:, :3], corners[:, 0], self.albedo, self.iris) * values[:, 3:] * self.balance
        )
        return np.where(hit, depth, np.nan), np.clip(colours, 0, 255).astype(np.uint8)


def scan(
    seed: int,
    subject: int,
    expression: str,
    frames: int,
    *,
    noise: float = 0.15,
    textured: bool = True,
    still: bool = False,
    palsy: bool = False,
) -> Iterator[Frame]:
    """Yield one sequence: neutral, onset, apex, offset, neutral."""
    person = np.random.default_rng([seed, subject])
    neutral = model()["mean"] + np.tensordot(person.normal(size=100).astype(np.float32), model()["identity"], 1)
    albedo = paint_albedo(person)
    iris = np.array([(70, 44, 26), (40, 28, 20), (84, 110, 130)][person.integers(3)])

    take = np.random.default_rng([seed, subject, 1 + list(EXPRESSIONS).index(expression)])
    neutral += np.tensordot(take.normal(0, DAY_TO_DAY, 100).astype(np.float32), model()["identity"], 1)
    weights = performance(expression, frames, take) * (not still)
    if palsy:
        weights[:, np.char.endswith(model()["expression_names"], "_L")] *= 0.1
    effort = weights[:, ~np.char.startswith(model()["expression_names"], "eye")].sum(1)
    back, lowest, highest = take.uniform([-75, BOTTOM, 105], [-50, BOTTOM + 10, TOP])
    pose, sway, shift = take.normal(0, [5, 6, 3]), take.normal(0, [4, 3, 2]), take.normal(0, [4, 4, 15])
    light = np.array([*take.normal(0, 0.35, 2), 1])
    light /= np.linalg.norm(light)
    balance = take.uniform(0.85, 1.1) * take.normal(1, 0.04, 3)
    for number in range(frames):
        angles = pose + (not still) * sway * np.sin(2 * np.pi * number / frames)
        face = neutral + np.tensordot(weights[number], model()["expression"], 1)
        turn = Rotation.from_euler("xyz", angles, degrees=True)
        points = turn.apply(face - [0, 0, 60]) + shift
        scanner = ModelScanner(points, albedo, iris, light, balance)

        yield capture(
            scanner,
            take,
            limits=(shift[2] + back, lowest, highest),
            noise=noise,
            textured=textured,
            ibug68=points[model()["ibug68"]],
            skin=points[skin_vertices()],
            intensity=float(effort[number] / max(effort.max(), 1e-6)),
            head_pose=np.column_stack([turn.as_matrix(), shift]),
        )


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--subjects", type=int, default=2)
    parser.add_argument("--frames", type=int, default=10)
    parser.add_argument("--expressions", nargs="+", choices=EXPRESSIONS, default=list(EXPRESSIONS))
    parser.add_argument(
        "--format", choices=WRITERS, default="wrl", help="ply: vertex colours, quickest; bare.obj: no colour"
    )
    parser.add_argument("--noise", type=float, default=0.15, help="depth noise, mm")
    parser.add_argument("--still", action="store_true", help="rescan one motionless face")
    parser.add_argument("--palsy", action="store_true", help="the left side barely moves")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(arguments)

    for subject in range(args.subjects):
        name = f"{'FM'[subject % 2]}{subject // 2 + 1:03d}"
        for expression in args.expressions:
            frames = scan(
                args.seed,
                subject,
                expression,
                args.frames,
                noise=args.noise,
                textured=args.format in ("wrl", "obj"),
                still=args.still,
                palsy=args.palsy,
            )
            write_sequence(frames, args.out, name, expression, args.format)
        print(f"{name}: {subject + 1}/{args.subjects}", file=sys.stderr)


if __name__ == "__main__":
    main()
