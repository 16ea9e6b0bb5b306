"""A small network that says where in a close-up its landmark is, and how sure it is in each direction."""

from functools import cache
from typing import Any

import numpy as np
import torch
from safetensors.torch import load
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval, fuse_linear_bn_eval

from ..geometry.render import Rendering
from ..shipped import shipped_bytes
from .close_ups import AXES, CHANNELS, KIND, SIDE, close_ups

KINDS = int(KIND.max()) + 1
OFFSET_PIXELS = 3.0  # This is a typical answer, so that the network's outputs are near 1.


class Refiner(nn.Module):
    def __init__(self, hidden: int = 256) -> None:
        super().__init__()

        def convolution(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Module:
            return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, stride, 1, bias=False), nn.BatchNorm2d(outputs))

        widths = (32, 48, 48, 64, hidden, hidden)
        self.layers = nn.ModuleList(
            [
                convolution(CHANNELS, 32, 4, 2),
                convolution(32, 48, 3, 2),
                convolution(48, 48, 3, 1),
                convolution(48, 64, 3, 2),
                nn.Sequential(nn.Flatten(), nn.Linear(64 * (SIDE // 8) ** 2, hidden), nn.BatchNorm1d(hidden)),
                nn.Sequential(nn.Linear(hidden, hidden), nn.BatchNorm1d(hidden)),
            ]
        )
        # Layers are shared; each kind of landmark has its own biases and its own last layer.
        self.biases = nn.ParameterList([torch.zeros(KINDS, width) for width in widths])
        self.head = nn.Parameter(0.01 * torch.randn(KINDS, 9, hidden))
        self.head_bias = nn.Parameter(torch.zeros(KINDS, 9))

    def forward(self, pictures: torch.Tensor, kinds: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return offsets (points, 3) in pixels, and triangular matrices (points, 3, 3) that whiten their errors."""
        features = pictures.permute(0, 3, 1, 2)
        for layer, biases in zip(self.layers, self.biases, strict=True):
            features = layer(features)
            features = features.add_(biases[kinds].reshape(features.shape[:2] + (1,) * (features.ndim - 2))).relu_()
        out = (self.head[kinds] @ features[..., None])[..., 0] + self.head_bias[kinds]
        shear = torch.eye(3).repeat(len(out), 1, 1)
        shear[:, [1, 2, 2], [0, 0, 1]] = out[:, 6:]
        return OFFSET_PIXELS * out[:, :3], (2 * torch.tanh(out[:, 3:6] / 2)).exp()[..., None] * shear


@cache
def _trained() -> Refiner:
    network = Refiner()
    network.load_state_dict(load(shipped_bytes("refiner.safetensors")))
    layer: Any
    for layer in network.eval().layers:  # Each fixed normalisation is folded into the layer before it.
        fuse = fuse_conv_bn_eval if isinstance(layer[-2], nn.Conv2d) else fuse_linear_bn_eval
        layer[-2], layer[-1] = fuse(layer[-2], layer[-1]), nn.Identity()
    return network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]


def refine(view: Rendering, points: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return better positions for the `chosen` of `points` (68, 3) in the head frame, and the covariance of each."""
    points, axes = points[chosen], AXES[chosen]
    with torch.inference_mode():
        offsets, whitening = _trained()(torch.from_numpy(close_ups(view, points, axes)), torch.from_numpy(KIND[chosen]))
    spread = axes @ np.linalg.inv(whitening.numpy().astype(float))
    # Training makes the whitened error's length average 3, which is a variance of 4 along each axis.
    return points + (axes @ offsets.numpy()[..., None])[..., 0], 4 * spread @ spread.transpose(0, 2, 1)
