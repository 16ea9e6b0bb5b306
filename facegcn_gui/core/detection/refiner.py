"""Small networks that say where in a close-up its landmark is, and how sure they are in each direction.

The fine refiner is the more exact on a sharp scan. The wide one sees more of the face in larger pixels, which suits
a coarse or smooth scan, and it also says whether the landmark is in the picture at all.
"""

from dataclasses import dataclass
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
WEIGHTS = {"fine": "refiner.safetensors", "wide": "wide_refiner.safetensors"}
OUTPUTS = {"fine": 9, "wide": 10}  # an offset, six numbers for its error, and the log odds
OFFSET_PIXELS = 3.0  # This is a typical answer, so that the network's outputs are near 1.


class Refiner(nn.Module):
    def __init__(self, outputs: int, hidden: int = 256) -> None:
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
        self.head = nn.Parameter(0.01 * torch.randn(KINDS, outputs, hidden))
        self.head_bias = nn.Parameter(torch.zeros(KINDS, outputs))

    def forward(self, pictures: torch.Tensor, kinds: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """Return offsets (points, 3) in pixels, triangular matrices (points, 3, 3) that whiten their errors, and
        the log odds (points,) that each picture shows its landmark. A network without that output gives even odds.
        """
        features = pictures.permute(0, 3, 1, 2)
        for layer, biases in zip(self.layers, self.biases, strict=True):
            features = layer(features)
            features = features.add_(biases[kinds].reshape(features.shape[:2] + (1,) * (features.ndim - 2))).relu_()
        out = (self.head[kinds] @ features[..., None])[..., 0] + self.head_bias[kinds]
        shear = torch.eye(3).repeat(len(out), 1, 1)
        shear[:, [1, 2, 2], [0, 0, 1]] = out[:, 6:9]
        return OFFSET_PIXELS * out[:, :3], (2 * torch.tanh(out[:, 3:6] / 2)).exp()[..., None] * shear, out[:, 9:].sum(1)


@cache
def _trained(name: str) -> Refiner:
    network = Refiner(OUTPUTS[name])
    network.load_state_dict(load(shipped_bytes(WEIGHTS[name])))
    layer: Any
    for layer in network.eval().layers:  # Each fixed normalisation is folded into the layer before it.
        fuse = fuse_conv_bn_eval if isinstance(layer[-2], nn.Conv2d) else fuse_linear_bn_eval
        layer[-2], layer[-1] = fuse(layer[-2], layer[-1]), nn.Identity()
    return network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]


@dataclass(frozen=True)
class Answers:
    points: np.ndarray  # (points, 3) in the head frame
    covariances: np.ndarray  # (points, 3, 3)
    log_odds: np.ndarray  # (points,) that the landmark was in its close-up


def refine(name: str, view: Rendering, points: np.ndarray, chosen: np.ndarray, *, flipped: bool = False) -> Answers:
    """Ask the "fine" or the "wide" refiner about the `chosen` of `points` (68, 3) in the head frame.

    `flipped` shows it mirror images, which makes sense only for points on the midline.
    """
    points, axes = points[chosen], AXES[name][chosen] * [-1 if flipped else 1, 1, 1]
    with torch.inference_mode():
        outputs = _trained(name)(torch.from_numpy(close_ups(view, points, axes)), torch.from_numpy(KIND[chosen]))
    offsets, whitening, log_odds = (output.numpy().astype(float) for output in outputs)
    spread = axes @ np.linalg.inv(whitening)
    # Training makes the whitened error's length average 3, which is a variance of 4 along each axis.
    return Answers(points + (axes @ offsets[..., None])[..., 0], 4 * spread @ spread.transpose(0, 2, 1), log_odds)
