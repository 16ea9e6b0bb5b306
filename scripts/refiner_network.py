"""The refiners' network as torch trains it. core/detection/refiner_network.py runs the same one with numpy."""

import torch
from torch import nn

from facegcn_gui.core.detection.close_ups import CHANNELS, KIND, SIDE
from facegcn_gui.core.detection.refiner_network import OFFSET_PIXELS

KINDS = int(KIND.max()) + 1
OUTPUTS = {"fine": 9, "wide": 10}  # an offset, six numbers for its error, and the log odds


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
