"""Random heads and expressions, from ICT-FaceKit and MakeHuman."""

from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from facegcn_gui.core.landmarks import ibug
from facegcn_gui.demo.heads import EYE, SKIN, TEETH, TONGUE, HeadModel, makehuman

ICT_ORIGIN = (0, 5, 90)  # the head frame's origin in ICT-FaceKit's axes
ICT_PARTS = {0: SKIN, 11248: TONGUE, 13294: SKIN, 14062: TONGUE, 17039: TEETH, 21451: EYE}  # by first vertex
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
# The greatest strength of each action in an extreme expression. Real faces go further than the models' 1.
EXTREMES = [
    {"mouthSmile": 1.45, "cheekSquint": 1, "mouthUpperUp": 0.7, "mouthLowerDown": 0.7, "mouthStretch": 0.4},
    {"mouthSmile": 1.4, "cheekSquint": 1, "mouthDimple": 0.7, "eyeSquint": 0.8},
    {"mouthSmile": 1.3, "cheekSquint": 0.8, "mouthUpperUp": 0.6, "jawOpen": 0.3, "eyeSquint": 0.6},
    {"mouthPucker": 1.35, "mouthFunnel": 0.3},
    {"mouthPucker": 1.0, "mouthFunnel": 0.8, "jawForward": 0.4},
    {"jawOpen": 1.25, "mouthUpperUp": 0.5, "mouthLowerDown": 0.5, "browInnerUp": 0.6},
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


def extreme_expression(model, rng):
    """Return the strengths of a broad smile, a pucker or a gape."""
    limits = EXTREMES[rng.integers(len(EXTREMES))]
    actions = {
        name: limit * rng.uniform(0.2 if order else 0.65, 1) for order, (name, limit) in enumerate(limits.items())
    }
    return model.strengths(actions) * rng.uniform(0.88, 1.08, len(model.actions))


def with_eyes_shut(model, strengths, rng):
    lids = model.strengths({"eyeBlink": 1, "eyeWide": 1}) > 0
    return np.where(lids, model.strengths({"eyeBlink": rng.uniform(0.92, 1.05)}), strengths)


def random_shape(model, rng, strengths=None):
    """Return a head with an expression, pushed out of the model's own range by a few smooth bumps."""
    vertices = model.person(rng) + model.movement(random_expression(model, rng) if strengths is None else strengths)
    for _ in range(rng.integers(5)):
        centre, reach = vertices[rng.choice(model.ibug68)] + rng.normal(0, 6, 3), rng.uniform(9, 30)
        vertices = vertices + _nearness(vertices, centre, reach) * rng.normal(0, 1.6 + reach / 25, 3)
    return vertices.astype(np.float32)


def _nearness(vertices, centre, reach):
    offsets = (vertices - centre) / reach
    return np.exp(-np.einsum("vc,vc->v", offsets, offsets) / 2)[:, None]


def _ramp(values, zero, one):
    return ((values - zero) / (one - zero)).clip(0, 1)


def soft_tissue(model, rng):
    """Return offsets (vertices, 3) for what the models lack: flat bridges, full lids and cheeks, and bushy brows."""
    rest, marks, offsets = model.mean, model.mean[model.ibug68], np.zeros_like(model.mean)
    folded = np.column_stack([abs(rest[:, 0]), rest[:, 1:]])  # Both sides change together.
    for centre, reach, forwards in (
        (marks[27], (14, 16, 25), rng.normal(-1, 2)),
        (marks[ibug.LEFT_EYE].mean(0), (16, 12, 25), rng.normal(1, 2)),
        (marks[[46, 35, 13]].mean(0), (18, 20, 40), rng.normal(0.5, 2)),
        (marks[23:25].mean(0) - [0, rng.normal(3, 2), 0], (17, 3.5, 25), rng.choice([0, 2.5]) * rng.random()),
    ):
        offsets[:, 2:] += forwards * _nearness(folded, centre, np.array(reach))
    return offsets


def scalp_hair(model, rng):
    """Return offsets (vertices, 3) that raise the scalp into a head of hair."""
    marks = model.mean[model.ibug68]
    x, y, _ = (model.mean - marks[27]).T
    hairline = rng.uniform(35, 75) - rng.uniform(40, 130) * _ramp(abs(x), 45, 78) ** 2
    return _outwards(model, [0, 0, -85]) * (rng.uniform(3, 20) * _ramp(y - hairline, 0, 14))[:, None]


def beard(model, rng):
    """Return offsets (vertices, 3) that raise a beard and a moustache, or just one of them."""
    marks = model.mean[model.ibug68]
    x, y, z = (model.mean - marks[[62, 66]].mean(0)).T
    upper_edge = np.interp(abs(x), [0, 20, 35, 55, 75], [19, 16, 6, rng.uniform(5, 25), 50])
    clear_of_lips = _ramp(np.hypot(x / 27, (y + 1) / 10), rng.uniform(0.75, 1), 1.35)
    hairy = _ramp(upper_edge - y, 0, 8) * clear_of_lips * _ramp(y, -85, -60) * _ramp(z, -95, -70)
    if rng.random() < 0.25:
        hairy *= _ramp(abs(x), 42, 30)
    thickness = np.interp(y, [-45, -12, 4], [rng.uniform(2, 18), rng.uniform(1, 6), rng.uniform(1, 6)])
    return _outwards(model, [0, -55, -70]) * (hairy * thickness * (model.part == SKIN))[:, None]


def _outwards(model, centre):
    """Return each vertex's direction from a place that is given relative to the bridge of the nose."""
    offsets = model.mean - model.mean[model.ibug68[27]] - centre
    return offsets / np.linalg.norm(offsets, axis=1, keepdims=True)


def turned(rng, degrees):
    return Rotation.from_rotvec(rng.normal(0, degrees, 3), degrees=True).as_matrix()
