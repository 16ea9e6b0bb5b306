"""A rendering's colours as a camera would record them."""

import cv2
import numpy as np

from facegcn_gui.core.landmarks import ibug

from .images import PITCH, SIDE, blotches, blurred, filled, near, smoothed


def _facing(depth, light):
    down, right = np.gradient(filled(smoothed(depth, 0.7), -150), PITCH)
    x, y, z = (light / np.linalg.norm(light)).tolist()
    return ((z - right * x + down * y) / np.sqrt(1 + right**2 + down**2)).clip(1e-2, 1)


def photograph(view, marks, rng, shadows=1.0):
    """Return the colours under a random light, through a random camera, with marks that no model has.

    `shadows` is less than 1 for a texture that has some of its own.
    """
    facing = _facing(view.depth, np.array([*rng.normal(0, 0.5, 2), 1]))
    ambient = 1 - shadows * rng.uniform(0, 0.75)
    hollow = filled(smoothed(view.depth, rng.uniform(2, 5)) - view.depth).clip(0, 4) / 4
    shade = (ambient + (1 - ambient) * facing) * (1 - shadows * rng.uniform(0, 0.95) ** 2 * hollow)
    shade *= np.exp(rng.uniform(0, 0.15) * blotches(rng, 30) + shadows * rng.uniform(0, 0.07) * blotches(rng, 5))
    if rng.random() < 0.5:
        shade *= 1 - shadows * rng.uniform(0, 0.75) * near(marks, (ibug.RIGHT_EYE, ibug.LEFT_EYE), rng.uniform(5, 13))
    creases = np.zeros((SIDE, SIDE), np.float32)
    for _ in range(rng.choice([0, 30, 120])):
        line = rng.normal(SIDE / 2, 55, 2) + np.cumsum(rng.normal(rng.normal(0, [5, 3]), 1.5, (4, 2)), 0)
        cv2.polylines(creases, [line.astype(np.int32)], False, shadows * rng.uniform(0, 0.35))
    shade *= 1 - blurred(creases, 0.5)
    gloss = float(rng.choice([0, 30, 70])) * facing.clip(0.4, 1) ** rng.uniform(15, 80)
    gains = (rng.uniform(0.7, 1.2) * rng.normal(1, 0.07, 3)).tolist()
    planes = [plane * shade * gain + gloss for plane, gain in zip(cv2.split(view.colour), gains, strict=True)]
    planes[0] *= 1 + rng.uniform(0, 0.04) * blotches(rng, 8)
    grey, saturation = sum(planes) / 3, rng.uniform(0.4, 1.3) if rng.random() < 0.95 else 0
    blur, gamma = rng.choice([0.2, 0.5, 1.05]) * rng.uniform(0.5, 1.3), rng.uniform(0.75, 1.3)
    noise = rng.uniform(0, 4) * rng.standard_normal((SIDE, SIDE), np.float32)
    return _developed([blurred(grey + (plane - grey) * saturation, blur) + noise for plane in planes], gamma)


def infrared(view, rng):
    """Return a depth camera's grey picture. It is lit from the lens, and lips are nearly as light as skin in it."""
    red, green, _ = (plane.astype(np.float32) + 4 for plane in cv2.split(view.colour))
    albedo = red * (red / green) ** rng.uniform(0, 0.7)
    albedo = (albedo / albedo[SIDE // 3 : -SIDE // 3, SIDE // 3 : -SIDE // 3].mean()).clip(0, 1.3)
    albedo **= rng.uniform(0.4, 1.1)
    facing = _facing(view.depth, np.array([*rng.normal(0, 0.08, 2), 1]))
    hollow = filled(smoothed(view.depth, 4) - view.depth).clip(0, 6) / 6
    light = albedo * facing ** rng.uniform(0.4, 1.3) * (1 - rng.uniform(0, 0.6) * hollow)
    light += rng.uniform(0, 0.35) * facing.clip(0.4, 1) ** rng.uniform(10, 50)
    light *= np.exp(rng.uniform(0, 0.06) * blotches(rng, 15) + rng.uniform(0, 0.03) * blotches(rng, 3))
    return _developed([filled(light + 0 * view.depth, 0.03) * rng.uniform(150, 230)] * 3, rng.uniform(0.5, 1))


def _developed(planes, gamma):
    curve = (255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8)
    return cv2.LUT(cv2.merge([plane.clip(0, 255).astype(np.uint8) for plane in planes]), curve)
