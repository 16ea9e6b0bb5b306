"""Random faces as random scanners would record them, for fitting the detector's shipped parameters.

Shapes come from ICT-FaceKit and MakeHuman. No real scan is used, and nothing from the benchmark cohort's generator.

    python scripts/training_faces.py ICT_MODEL.npz FACES_FOLDER
"""

import argparse
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from loky import get_reusable_executor
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter, map_coordinates
from scipy.spatial.transform import Rotation

from facegcn_gui.core.detection.close_ups import FACE_CAMERA
from facegcn_gui.core.geometry.alignment import Similarity, fit_similarity
from facegcn_gui.core.geometry.mesh import Mesh, Texture
from facegcn_gui.core.geometry.render import Rendering, render
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.demo.heads import EYE, SKIN, TEETH, TONGUE, HeadModel, makehuman
from facegcn_gui.demo.paint import paint_head
from facegcn_gui.demo.unwrap import HEIGHT, PIXELS_PER_MM, WIDTH, unwrap

ICT_ORIGIN = (0, 5, 90)  # the head frame's origin in ICT-FaceKit's axes
ICT_PARTS = {0: SKIN, 11248: TONGUE, 13294: SKIN, 14062: TONGUE, 17039: TEETH, 21451: EYE}  # by first vertex
FACES_PER_SKIN = 8
SIDE, PITCH = FACE_CAMERA.pixels, FACE_CAMERA.pitch
# Actions that tend to come together; any of them may also come alone.
GESTURES = [
    ["mouthSmile", "cheekSquint", "mouthUpperUp", "mouthLowerDown", "eyeSquint", "mouthDimple"],
    ["jawOpen", "browInnerUp", "browOuterUp", "eyeWide"],
    ["noseSneer", "mouthUpperUp", "browDown", "eyeSquint"],
    ["mouthFrown", "mouthShrugLower", "browInnerUp", "mouthPress"],
    ["mouthStretch", "mouthLowerDown", "jawOpen", "eyeWide", "browInnerUp"],
    ["browDown", "mouthPress", "eyeSquint", "mouthShrugLower"],
    ["mouthPucker", "mouthFunnel", "cheekPuff"],
]


@cache
def head_models(ict_path):
    with np.load(ict_path) as ict:
        mean = ict["mean"] - np.float32(ICT_ORIGIN)
        part = np.array(list(ICT_PARTS.values()))[np.searchsorted(list(ICT_PARTS), range(len(mean)), "right") - 1]
        names = [name.replace("_L", "Left").replace("_R", "Right") for name in ict["expression_names"]]
        identity, actions = (ict[key].astype(np.float32) for key in ("identity", "expression"))
        return HeadModel(mean, identity, actions, names, ict["triangles"], part, ict["ibug68"]), makehuman()


def template(ict_path):
    ict = head_models(ict_path)[0]
    return ict.mean[ict.ibug68].astype(float)


@cache
def unwrapped(ict_path, which):
    return unwrap(head_models(ict_path)[which])


@lru_cache(1)
def skin(ict_path, which, seed):
    """A texture, and its 68 points as vertices (68, 3) and weights (68, 3).

    On real faces brows and lip borders are where the colour says, wherever that falls on the shape. So they are
    painted in varying places, and the labels go with the paint.
    """
    rng, layout, model = np.random.default_rng([seed, 1]), unwrapped(ict_path, which), head_models(ict_path)[which]
    marks, outwards = layout.landmark_pixels.copy(), np.linspace(1, 0, 5)
    drop = rng.normal(2.5, 2.8) + rng.normal(0, 2) * (outwards - 0.5) + rng.normal(0, 1.5) * abs(2 * outwards - 1)
    spread = rng.normal(0, 2) * outwards + rng.normal(0, 2) * (1 - outwards)
    for brow, side in ((range(17, 22), -1), (range(26, 21, -1), 1)):
        marks[brow] += PIXELS_PER_MM * (np.column_stack([side * spread, drop]) + rng.normal(0, 0.5, (5, 2)))
    for border, inner in ((range(49, 54), [60, 61, 62, 63, 64]), (range(55, 60), [64, 65, 66, 67, 60])):
        height = marks[border, 1] - np.interp(marks[border, 0], *marks[inner][np.argsort(marks[inner, 0])].T)
        marks[border, 1] += height * np.clip(rng.normal(-0.08, 0.17), -0.5, 0.25)

    vertices, weights = model.ibug68[:, None].repeat(3, 1), np.full((68, 3), 1 / 3)
    corners = (layout.uv[layout.triangles] - [0, 1]) * [WIDTH, -HEIGHT]
    for point in np.flatnonzero((marks != layout.landmark_pixels).any(1)):
        around = (corners.min(1) <= marks[point]).all(1) & (corners.max(1) >= marks[point]).all(1)
        for triangle in sorted(np.flatnonzero(around), key=lambda t: model.mean[model.triangles[t], 2].mean()):
            shares = np.linalg.lstsq(np.vstack([corners[triangle].T, np.ones(3)]), [*marks[point], 1], rcond=None)[0]
            if shares.min() > -1e-6:  # the last one found is the front-most
                vertices[point], weights[point] = model.triangles[triangle], shares
    return Texture(paint_head(marks + rng.normal(0, 1, (68, 2)), rng), layout.uv, layout.triangles), vertices, weights


def random_expression(model, rng):
    actions = {}
    for gesture in rng.choice(len(GESTURES), rng.choice([0, 1, 2], p=[0.25, 0.6, 0.15]), replace=False):
        effort = rng.uniform(0.1, 1.15)
        actions |= {name: min(effort * rng.uniform(0.1, 1.2), 1) for name in GESTURES[gesture]}
    actions["jawOpen"] = 0.85 * actions.get("jawOpen", 0)
    actions["eyeBlink"] = rng.choice([0, rng.uniform(0, 0.4), rng.uniform(0, 1), 1], p=[0.5, 0.25, 0.13, 0.12])
    strengths = model.strengths(actions) * rng.uniform(0.85, 1.1, len(model.actions))
    stray = (rng.random(len(strengths)) < 0.1) & ~np.isin(model.action_names, ["mouthClose", "tongueOut"])
    strengths = (strengths + stray * rng.uniform(0, 0.35, len(strengths))).clip(0, 1)
    if rng.random() < 0.15:
        strengths[np.char.endswith(model.action_names, rng.choice(["Left", "Right"]))] *= rng.uniform(0, 0.5)
    return strengths


def random_shape(model, rng):
    """A head with an expression, pushed out of the model's own range by a few smooth bumps."""
    vertices = model.person(rng) + model.movement(random_expression(model, rng))
    for _ in range(rng.integers(5)):
        centre, reach = vertices[rng.choice(model.ibug68)] + rng.normal(0, 6, 3), rng.uniform(9, 30)
        nearness = np.exp(-((vertices - centre) ** 2).sum(1, keepdims=True) / (2 * reach**2))
        vertices = vertices + nearness * rng.normal(0, 1.6 + reach / 25, 3)
    return vertices.astype(np.float32)


def blotches(rng, grain_mm):
    cells = int(FACE_CAMERA.span / grain_mm) + 2
    noise = Image.fromarray(rng.standard_normal((cells, cells), np.float32))
    return np.asarray(noise.resize((SIDE, SIDE), Image.Resampling.BICUBIC))


def smoothed(depth, sigma_mm):
    hit = np.isfinite(depth).astype(np.float32)
    blurred = gaussian_filter(np.nan_to_num(depth), sigma_mm / PITCH, truncate=2.5)
    return np.where(hit, blurred / (gaussian_filter(hit, sigma_mm / PITCH, truncate=2.5) + 1e-6), np.nan)


def near(marks, groups, height_mm):
    """An image that is 1 at the middle of each group of landmarks and fades over about an eye's width."""
    x, y = FACE_CAMERA.from_pixels(np.arange(SIDE).repeat(2).reshape(-1, 2)).T
    centres = (marks[group].mean(0) for group in groups)
    return sum(np.outer(np.exp(-(((y - c[1]) / height_mm) ** 2)), np.exp(-(((x - c[0]) / 17) ** 2))) for c in centres)


def photograph(view, marks, rng):
    """The colours under a random light, through a random camera, with marks that no model has."""
    down, right = np.gradient(np.nan_to_num(smoothed(view.depth, 0.7), nan=-150), PITCH)
    light = np.array([*rng.normal(0, 0.5, 2), 1])
    facing = (light[2] - right * light[0] + down * light[1]) / np.sqrt(1 + right**2 + down**2) / np.linalg.norm(light)
    ambient = rng.uniform(0.25, 1)
    hollow = np.nan_to_num(smoothed(view.depth, rng.uniform(2, 5)) - view.depth).clip(0, 4) / 4
    shade = (ambient + (1 - ambient) * facing.clip(0, 1)) * (1 - rng.uniform(0, 0.95) ** 2 * hollow)
    shade *= np.exp(rng.uniform(0, 0.15) * blotches(rng, 30) + rng.uniform(0, 0.07) * blotches(rng, 5))
    shade *= 1 - rng.choice([0, 0.75]) * rng.random() * near(marks, (ibug.RIGHT_EYE, ibug.LEFT_EYE), rng.uniform(5, 13))
    creases = Image.new("F", (SIDE, SIDE))
    for _ in range(rng.choice([0, 30, 120])):
        line = rng.normal(SIDE / 2, 55, 2) + np.cumsum(rng.normal(rng.normal(0, [5, 3]), 1.5, (4, 2)), 0)
        ImageDraw.Draw(creases).line(line.ravel().tolist(), rng.uniform(0, 0.35), int(rng.integers(1, 3)))
    shade *= 1 - gaussian_filter(np.asarray(creases), 0.7)
    colour = view.colour * shade[..., None] * (rng.uniform(0.7, 1.2) * rng.normal(1, 0.07, 3)).astype(np.float32)
    colour += (rng.choice([0, 30, 70]) * facing.clip(0, 1) ** rng.uniform(15, 80))[..., None]
    colour[..., 0] *= 1 + rng.uniform(0, 0.04) * blotches(rng, 8)
    grey = colour.mean(2, keepdims=True)
    colour = grey + (colour - grey) * (rng.uniform(0.4, 1.3) if rng.random() < 0.95 else 0)
    blur = rng.choice([0.3, 0.7, 1.5]) * rng.uniform(0.5, 1.3)
    colour = gaussian_filter(colour.astype(np.float32), (blur, blur, 0), truncate=2.5)
    colour += rng.uniform(0, 4) * rng.standard_normal((SIDE, SIDE, 1), np.float32)
    return (255 * (colour / 255).clip(0, 1) ** rng.uniform(0.75, 1.3)).astype(np.uint8)


def rescan(view, marks, rng):
    """Mesh a view afresh at a random density, with a scanner's smoothing, noise and holes."""
    depth = smoothed(view.depth, rng.choice([0.2, 0.8, 1.8], p=[0.5, 0.3, 0.2]) * rng.uniform(0.6, 1.4))
    depth += rng.uniform(0, 0.2) * blotches(rng, 6)
    if rng.random() < 0.5:  # wet eyes and hair confuse scanners
        confused = near(marks, (ibug.RIGHT_EYE, ibug.LEFT_EYE, range(17, 22), range(22, 27)), 7).clip(0, 1)
        error = rng.uniform(0.2, 1) * blotches(rng, rng.uniform(4, 10)) + rng.normal(0, 0.7)
        depth += confused * (error + rng.random() * (smoothed(depth, 3) - depth))
    spacing = rng.uniform(0.8, 1.5) if rng.random() < 0.6 else rng.uniform(1.5, 4.5)
    ticks = np.arange(rng.uniform(1, 4), SIDE - 4, spacing / PITCH)
    grid = np.stack(np.meshgrid(ticks, ticks), 2).reshape(-1, 2)
    grid += rng.uniform(-0.3, 0.3, grid.shape) * spacing / PITCH
    slip = rng.choice([0, 1.3]) * rng.random() / PITCH  # a texture never lies exactly on its shape; raters follow it
    slips = [slip * map_coordinates(blotches(rng, 30), grid.T[::-1], order=1) for _ in range(2)]
    z = map_coordinates(depth, grid.T[::-1] + slips, order=1, cval=np.nan)
    z += rng.normal(0, rng.choice([0.03, 0.15, 0.45]) * rng.uniform(0.5, 1.4), len(z))
    a = (np.arange(len(ticks) - 1)[:, None] * len(ticks) + np.arange(len(ticks) - 1)).ravel()
    triangles = np.concatenate([a[:, None] + [0, len(ticks), 1], a[:, None] + [1, len(ticks), len(ticks) + 1]])
    steps = np.ptp(z[triangles], axis=1)
    triangles = triangles[steps < (spacing * rng.uniform(3.5, 10) if rng.random() < 0.6 else 200)].astype(np.int32)
    uv = ((grid + 0.5) / [SIDE, -SIDE] + [0, 1]).astype(np.float32)
    vertices = np.column_stack([FACE_CAMERA.from_pixels(grid), np.nan_to_num(z)]).astype(np.float32)
    return Mesh(vertices, triangles, texture=Texture(view.colour, uv, triangles))


def turned(rng, degrees):
    return Rotation.from_rotvec(rng.normal(0, degrees, 3), degrees=True).as_matrix()


def random_face(ict_path, seed):
    """A view in a slightly wrong head frame, and the true landmarks (68, 3) in it."""
    rng, skin_seed = np.random.default_rng(seed), seed // FACES_PER_SKIN
    which = int(skin_seed % 4 == 3)
    model = head_models(ict_path)[which]
    texture, corners, weights = skin(ict_path, which, skin_seed)
    head = Mesh(random_shape(model, rng), model.triangles, texture=texture)
    marks = np.einsum("pk,pkc->pc", weights, head.vertices[corners])
    to_scanner = fit_similarity(marks, template(ict_path), ibug.STEADINESS)
    to_scanner = to_scanner.then(Similarity(turned(rng, [7, 7, 4]), 1, np.zeros(3)))
    seen = render(head, to_scanner, FACE_CAMERA)
    scan = rescan(Rendering(FACE_CAMERA, seen.depth, photograph(seen, to_scanner(marks), rng)), to_scanner(marks), rng)
    to_view = fit_similarity(to_scanner(marks), template(ict_path), ibug.STEADINESS)
    to_view = to_view.then(Similarity(turned(rng, [2.5, 2, 1]), rng.normal(1, 0.025), rng.normal(0, 1.5, 3)))
    view, truth = render(scan, to_view, FACE_CAMERA), to_view(to_scanner(marks))

    if rng.random() < 0.45:  # a scan from several sides has no gaps
        whole = render(head, to_scanner.then(to_view), FACE_CAMERA)
        gaps = np.isnan(view.depth) & np.isfinite(whole.depth)
        gain = np.median(view.colour[~np.isnan(view.depth)], 0) / np.median(whole.colour[~np.isnan(whole.depth)], 0)
        view.depth[gaps], view.colour[gaps] = whole.depth[gaps], (0.85 * gain * whole.colour[gaps]).clip(0, 255)
    rows = FACE_CAMERA.from_pixels(np.arange(SIDE).repeat(2).reshape(-1, 2))[:, 1:]
    if rng.random() < 0.55:
        view.depth[view.depth + rng.normal(0, 0.15) * rows < rng.uniform(-105, -50)] = np.nan
    if rng.random() < 0.3:
        view.depth[rows[:, 0] < truth[8, 1] - rng.uniform(3, 40)] = np.nan
    if rng.random() < 0.25:
        view.depth[blotches(rng, rng.uniform(4, 14)) > rng.uniform(1.5, 2.3)] = np.nan
    for _ in range(rng.choice([0, 2], p=[0.8, 0.2])):
        spoil(view, truth[rng.integers(ibug.COUNT)] + rng.normal(0, 6, 3), rng)
    return view, truth


def spoil(view, centre, rng):
    """Put something that isn't skin at a place: a spike, hair, a finger."""
    x, y = FACE_CAMERA.from_pixels(np.arange(SIDE).repeat(2).reshape(-1, 2)).T
    (turn, _), sizes = np.linalg.qr(rng.normal(size=(2, 2))), np.exp(rng.uniform(0.3, 2.8, 2))
    offsets = np.stack(np.broadcast_arrays(x - centre[0], (y - centre[1])[:, None]), 2) @ turn / sizes
    inside = (offsets**2).sum(2) < 1
    base = view.depth if rng.random() < 0.5 else np.full_like(view.depth, centre[2] + 4)
    view.depth[inside] = np.fmax(view.depth, base + rng.uniform(2, 15) + rng.uniform(0, 3) * blotches(rng, 2))[inside]
    if rng.random() < 0.6:
        view.colour[inside] = rng.uniform(20, 230) * rng.uniform(0.6, 1, 3)


def write_faces(ict_path, folder, seeds):
    arrays = load_faces(folder, "r+")
    for seed in seeds:
        view, truth = random_face(ict_path, seed)
        for array, value in zip(arrays, (view.depth, view.colour, truth), strict=True):
            array[seed] = value


def load_faces(folder, mode="c"):
    return [np.load(folder / f"{name}.npy", mmap_mode=mode) for name in ("depth", "colour", "truth")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ict", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--faces", type=int, default=6400)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for name, kind, shape in (
        ("depth", "f4", (SIDE, SIDE)),
        ("colour", "u1", (SIDE, SIDE, 3)),
        ("truth", "f8", (68, 3)),
    ):
        np.lib.format.open_memmap(args.folder / f"{name}.npy", "w+", kind, (args.faces, *shape))
    pool = get_reusable_executor(env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"})
    chunks = [range(start, min(start + 200, args.faces)) for start in range(0, args.faces, 200)]
    for job in [pool.submit(write_faces, args.ict, args.folder, chunk) for chunk in chunks]:
        job.result()


if __name__ == "__main__":
    from training_faces import main

    main()
