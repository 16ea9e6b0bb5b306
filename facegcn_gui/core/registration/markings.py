"""Find the reference frame's skin markings on another frame, by a search and then by their gradients."""

import numpy as np

from ..geometry.compiled import compiled
from ..geometry.render import Camera, rasterise
from ..landmarks.template import template, template_model
from .constraints import Constraints
from .wrapped_view import CAMERA, sample, wrapped

PATCH_PIXELS, SEARCH_PIXELS = 6, 8  # each way from a point
SHARPNESS = 30.0  # A place whose correlation is higher by 1/30 is e times as likely.
SEARCH_FLOOR_PIXELS = 0.6
MIN_CORRELATION = 0.15
PIXEL_WEIGHT = 0.1  # Neighbouring pixels repeat each other's evidence.


class Markings:
    """The reference frame's markings at one size, with the triangle of the template that each pixel is in."""

    def __init__(self, image: np.ndarray, points: np.ndarray, seen: np.ndarray) -> None:
        self._camera, places = Camera(len(image), CAMERA.span), wrapped(points)
        triangles = template().triangles[seen[template().triangles].all(1)]
        _, triangle, weights = rasterise(places, triangles, self._camera)
        covered = (triangle >= 0) & (image != 0)
        self._image, self._pixels = image * covered, np.flatnonzero(covered)
        self._corners, self._weights = triangles[triangle[covered]].astype("u4"), weights[covered]
        self._owners = np.take_along_axis(self._corners, self._weights.argmax(1)[:, None], 1)[:, 0]
        samples = template_model().samples
        self._samples = samples[seen[samples]]
        self._centres = np.rint(self._camera.to_pixels(places[self._samples])).astype(int)

    def search(self, image: np.ndarray, points: np.ndarray, spread_mm: float) -> Constraints:
        """Looks round each sample point for its patch, which is expected within about `spread_mm`.

        Where several places fit, as along an edge, the constraint is loose in that direction.
        """
        margin = PATCH_PIXELS + SEARCH_PIXELS
        images = (np.pad(one, margin) for one in (self._image, self._held_still(image, points)))
        scores = _correlations(*images, self._centres.clip(0, len(image) - 1) + margin).reshape(len(self._centres), -1)
        offsets = np.indices((2 * SEARCH_PIXELS,) * 2)[::-1].reshape(2, -1).T - SEARCH_PIXELS
        prior = (self._camera.pitch / spread_mm) ** 2
        chances = np.exp(SHARPNESS * scores - prior * (offsets**2).sum(1) / 2)
        chances /= chances.sum(1, keepdims=True)
        means = chances @ offsets
        squares = (chances @ (offsets[:, :, None] * offsets[:, None]).reshape(-1, 4)).reshape(-1, 2, 2)
        spreads = squares - means[:, :, None] * means[:, None] + SEARCH_FLOOR_PIXELS**2 * np.eye(2)
        precision, steps = np.zeros((len(points), 2, 2)), np.zeros((len(points), 2, 1))
        precision[self._samples] = np.linalg.inv(spreads) * scores.max(1).clip(0, 1)[:, None, None] ** 2
        steps[self._samples, :, 0] = means
        return self._in_space(points, precision, (precision @ steps)[..., 0].copy())

    def refine(self, image: np.ndarray, points: np.ndarray, trust: np.ndarray | None) -> tuple[Constraints, np.ndarray]:
        """Constraints on points that are within a pixel or so, and how well the markings round each correlate.

        The constraints are weighed by that correlation, or by an earlier one, `trust`, which keeps them as they were.
        """
        sums = _gradient_sums(self._image, self._held_still(image, points), self._pixels, self._owners, len(points))
        on_nodes = template_model().on_nodes
        products, own, other = on_nodes(on_nodes.gathered(sums[:, 5:], len(template_model().nodes.vertices))).T
        correlation = products / (np.sqrt(own * other) + 1)
        trust = correlation if trust is None else trust
        weights = PIXEL_WEIGHT * (trust - MIN_CORRELATION).clip(0) / (1.1 - trust)
        sums *= weights[:, None]
        return self._in_space(points, sums[:, [0, 1, 1, 2]].reshape(-1, 2, 2), sums[:, 3:5]), correlation

    def _held_still(self, image: np.ndarray, points: np.ndarray) -> np.ndarray:
        """The other frame's image, moved so that its skin lies where the reference's does."""
        pixels = self._camera.to_pixels(wrapped(points)).astype("f4")
        return _moved_back(image, pixels, self._pixels, self._corners, self._weights)

    def _in_space(self, points: np.ndarray, precision: np.ndarray, pull: np.ndarray) -> Constraints:
        """Turns constraints on steps across the image into ones on steps in the head frame."""
        here = wrapped(points)
        slopes = np.stack([wrapped(points + 0.1 * axis) - here for axis in np.eye(3)], 2)
        return Constraints(*_through_slopes(slopes * (10 / self._camera.pitch), precision, pull))


@compiled
def _through_slopes(slopes: np.ndarray, precision: np.ndarray, pull: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`slopes` (points, 3, 3) say how the map's x and y change along each axis. The image's rows run against y."""
    in_space, pulls = np.zeros(slopes.shape), np.zeros((len(slopes), 3))
    for point in range(len(slopes)):
        for i in range(3 if np.isfinite(slopes[point].sum()) else 0):
            across, down = slopes[point, 0, i], -slopes[point, 1, i]
            pulls[point, i] = across * pull[point, 0] + down * pull[point, 1]
            first = across * precision[point, 0, 0] + down * precision[point, 1, 0]
            second = across * precision[point, 0, 1] + down * precision[point, 1, 1]
            for j in range(3):
                in_space[point, i, j] = first * slopes[point, 0, j] - second * slopes[point, 1, j]
    return in_space, pulls


@compiled
def _moved_back(
    image: np.ndarray, places: np.ndarray, pixels: np.ndarray, corners: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    result = np.zeros(image.size, np.float32)
    for index in range(len(pixels)):
        x = y = np.float32(0)
        for corner in range(3):
            x += weights[index, corner] * places[corners[index, corner], 0]
            y += weights[index, corner] * places[corners[index, corner], 1]
        value = sample(image, x, y)
        result[pixels[index]] = 0 if np.isnan(value) else value
    return result.reshape(image.shape)


@compiled
def _correlations(reference: np.ndarray, image: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each patch's mean product (patches, down, across) with the image at each offset."""
    scores = np.zeros((len(centres), 2 * SEARCH_PIXELS, 2 * SEARCH_PIXELS), np.float32)
    side = 2 * PATCH_PIXELS + 1
    for index in range(len(centres)):
        left, top = centres[index, 0] - PATCH_PIXELS, centres[index, 1] - PATCH_PIXELS
        for down in range(2 * SEARCH_PIXELS):
            for row in range(top, top + side):
                line, own = image[row + down - SEARCH_PIXELS, left - SEARCH_PIXELS :], reference[row, left:]
                for across in range(2 * SEARCH_PIXELS):
                    total = np.float32(0)
                    for column in range(2 * PATCH_PIXELS + 1):
                        total += own[column] * line[np.uint32(column + across)]
                    scores[index, down, across] += total
    return scores / np.float32(side**2)


@compiled
def _gradient_sums(
    reference: np.ndarray, image: np.ndarray, pixels: np.ndarray, owners: np.ndarray, count: int
) -> np.ndarray:
    """For each vertex: Lucas and Kanade's three sums of slopes and two of differences, then three for a correlation."""
    sums, width, a, b = np.zeros((count, 8)), reference.shape[1], reference.ravel(), image.ravel()
    for index in range(len(pixels)):
        at, own = pixels[index], sums[owners[index]]
        if not width <= at < len(a) - width or b[at - 1] * b[at + 1] * b[at - width] * b[at + width] == 0:
            continue
        across = (a[at + 1] - a[at - 1] + b[at + 1] - b[at - 1]) / 4
        down = (a[at + width] - a[at - width] + b[at + width] - b[at - width]) / 4
        difference = a[at] - b[at]
        weight = 1 / (1 + difference * difference)
        own[0] += weight * across * across
        own[1] += weight * across * down
        own[2] += weight * down * down
        own[3] += weight * across * difference
        own[4] += weight * down * difference
        own[5] += a[at] * b[at]
        own[6] += a[at] * a[at]
        own[7] += b[at] * b[at]
    return sums
