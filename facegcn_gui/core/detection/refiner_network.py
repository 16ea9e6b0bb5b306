"""Run a refiner's network with numpy. Loading torch would take longer than landmarking a short take.

scripts/refiner_network.py has the same network for training.
"""

import numpy as np

from ..geometry.compiled import compiled, compiled_in_place

STRIDES = (2, 2, 1, 2)  # of the convolutions, which two dense layers follow
OFFSET_PIXELS = 3.0  # This is a typical answer, so that the network's outputs are near 1.
NORMALISATION_EPSILON = 1e-5  # as in torch


class Network:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        """Take the weights as training saves them, and fold each normalisation into the layer before it."""
        weights = {name: array.astype(np.float32) for name, array in weights.items()}
        self.head, self.head_bias = weights["head"], weights["head_bias"]
        self.layers: list[tuple[np.ndarray, np.ndarray]] = []  # a matrix (inputs, outputs), and biases by kind
        for number, place in enumerate((0, 0, 0, 0, 1, 0)):  # Layer 4 starts by flattening, which has no weights.
            layer, norm = f"layers.{number}.{place}", f"layers.{number}.{place + 1}"
            gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + NORMALISATION_EPSILON)
            bias = weights[f"{norm}.bias"] + gain * (weights.get(f"{layer}.bias", 0) - weights[f"{norm}.running_mean"])
            matrix = weights[f"{layer}.weight"]
            matrix = matrix.transpose(2, 3, 1, 0) if matrix.ndim == 4 else matrix.T
            self.layers.append((np.ascontiguousarray(matrix * gain), weights[f"biases.{number}"] + bias))

    def __call__(self, pictures: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return offsets (points, 3) in pixels, triangular matrices (points, 3, 3) that whiten their errors, and
        the log odds (points,) that each picture shows its landmark. A network without that output gives even odds.
        """
        features = self._convolved(pictures, kinds).transpose(0, 3, 1, 2).reshape(len(kinds), -1)
        for matrix, biases in self.layers[len(STRIDES) :]:
            features = np.maximum(features @ matrix + biases[kinds], 0)
        out = ((self.head[kinds] @ features[..., None])[..., 0] + self.head_bias[kinds]).astype(float)
        shear = np.tile(np.eye(3), (len(out), 1, 1))
        shear[:, [1, 2, 2], [0, 0, 1]] = out[:, 6:9]
        return OFFSET_PIXELS * out[:, :3], np.exp(2 * np.tanh(out[:, 3:6] / 2))[..., None] * shear, out[:, 9:].sum(1)

    def _convolved(self, features: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        for (kernel, biases), stride in zip(self.layers, STRIDES, strict=False):
            windows = _windows(features, len(kernel), stride)
            sums = windows.reshape(-1, windows.shape[3]) @ kernel.reshape(windows.shape[3], -1)
            _add_and_rectify(sums.reshape(len(kinds), -1, sums.shape[1]), biases[kinds])
            features = sums.reshape(*windows.shape[:3], -1)
        return features


@compiled
def _windows(pictures: np.ndarray, size: int, stride: int) -> np.ndarray:
    """Lay out each window of square `pictures`, padded by one pixel, as a row: (pictures, rows, columns, values)."""
    count, side, _, channels = pictures.shape
    steps, width, line = (side + 2 - size) // stride + 1, size * channels, (side + 2) * channels
    windows = np.empty(count * steps * steps * size * width, np.float32)
    source, padded, filled = pictures.ravel(), np.zeros((side + 2) * line, np.float32), 0
    for picture in range(count):
        for row in range(side):
            _copy(
                source, (picture * side + row) * side * channels, padded, (row + 1) * line + channels, side * channels
            )
        for row in range(steps):
            for column in range(steps):
                for down in range(size):
                    _copy(padded, (row * stride + down) * line + column * stride * channels, windows, filled, width)
                    filled += width
    return windows.reshape(count, steps, steps, size * width)


@compiled_in_place
def _copy(source: np.ndarray, start: int, target: np.ndarray, place: int, count: int) -> None:
    """Unsigned indices spare a test for negative ones, which lets the loop move several values at once."""
    for index in range(count):
        target[np.uint64(place + index)] = source[np.uint64(start + index)]


@compiled
def _add_and_rectify(sums: np.ndarray, biases: np.ndarray) -> None:
    for picture in range(sums.shape[0]):
        for pixel in range(sums.shape[1]):
            for channel in range(sums.shape[2]):
                sums[picture, pixel, channel] = max(
                    sums[picture, pixel, channel] + biases[picture, channel], np.float32(0)
                )
