"""Noise, blurs and masks for pictures of the size that `FACE_CAMERA` takes."""

import cv2
import numpy as np

from facegcn_gui.core.detection.close_ups import FACE_CAMERA

SIDE, PITCH = FACE_CAMERA.pixels, FACE_CAMERA.pitch
X, Y = FACE_CAMERA.from_pixels(np.arange(SIDE).repeat(2).reshape(-1, 2)).T.astype(np.float32)  # of columns and rows


def blotches(rng, grain_mm):
    cells = int(FACE_CAMERA.span / grain_mm) + 2
    return cv2.resize(rng.standard_normal((cells, cells), np.float32), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


def blurred(image, sigma_mm):
    size = 2 * int(2.5 * sigma_mm / PITCH + 0.5) + 1
    return cv2.GaussianBlur(image.astype(np.float32, copy=False), (size, size), sigma_mm / PITCH)


def filled(image, value=0):
    return np.where(np.isnan(image), np.float32(value), image)


def smoothed(depth, sigma_mm):
    hit = np.isfinite(depth)
    return np.where(hit, blurred(filled(depth), sigma_mm) / (blurred(hit, sigma_mm) + 1e-6), np.nan)


def near(marks, groups, height_mm, width_mm=17):
    """Return an image that is 1 at the middle of each group of landmarks and fades away from there."""
    centres = (marks[group].mean(0).tolist() for group in groups)
    return sum(
        np.outer(np.exp(-(((Y - y) / height_mm) ** 2)), np.exp(-(((X - x) / width_mm) ** 2))) for x, y, _ in centres
    )


def inside(outline, blur_mm):
    """Return an image that is 1 inside a polygon."""
    return blurred(cv2.fillPoly(np.zeros((SIDE, SIDE), np.float32), [_sixteenths(outline)], 1, shift=4), blur_mm)


def strokes(lines, blur_mm):
    """Return an image that is about 1 along some lines."""
    drawn = cv2.polylines(np.zeros((SIDE, SIDE), np.float32), [_sixteenths(line) for line in lines], False, 1, shift=4)
    return blurred(drawn, blur_mm) * max(2.5 * blur_mm / PITCH, 1)


def _sixteenths(points):
    return np.rint(16 * FACE_CAMERA.to_pixels(np.asarray(points))).astype(np.int32)
