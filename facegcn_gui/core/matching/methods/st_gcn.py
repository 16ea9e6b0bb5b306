"""Face-GCN's network (section 3.3): three spatio-temporal graph convolutions and a linear head."""

from contextlib import ExitStack

import numpy as np
import torch
from torch import nn

WIDTHS = (32, 32, 32)
TEMPORAL_KERNEL = 3
HEAD_SCALE = 0.15  # the head sums thousands of inputs, so unscaled it overshoots at the paper's learning rate


def normalised_adjacency(edges: np.ndarray, nodes: int) -> torch.Tensor:
    """The normalised adjacency matrix (nodes, nodes) of the paper's equation 2."""
    links = torch.eye(nodes)
    links[edges[:, 0], edges[:, 1]] = links[edges[:, 1], edges[:, 0]] = 1
    scale = links.sum(1).rsqrt()
    return scale[:, None] * links * scale


class GraphConvolution(nn.Module):
    def __init__(self, adjacency: torch.Tensor, inputs: int, outputs: int) -> None:
        super().__init__()
        self.adjacency, self.linear = nn.Buffer(adjacency, persistent=False), nn.Linear(inputs, outputs, bias=False)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        """Takes and returns features (sequences, frames, nodes, channels)."""
        return self.adjacency @ self.linear(features)


class Block(nn.Module):
    def __init__(self, adjacency: torch.Tensor, inputs: int, outputs: int) -> None:
        super().__init__()
        self.spatial = GraphConvolution(adjacency, inputs, outputs)
        self.temporal = nn.Sequential(
            nn.BatchNorm2d(outputs),
            nn.ReLU(),
            # Repeating the end frames lets one scan stand for a still sequence.
            nn.Conv2d(
                outputs, outputs, (TEMPORAL_KERNEL, 1), padding=(TEMPORAL_KERNEL // 2, 0), padding_mode="replicate"
            ),
            nn.BatchNorm2d(outputs),
        )
        self.shortcut = nn.Identity() if inputs == outputs else nn.Linear(inputs, outputs)
        self.activation = nn.ReLU()

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        if isinstance(self.shortcut, nn.Linear):  # the wide input is read once for both
            own, kept = (features @ torch.cat([self.spatial.linear.weight, self.shortcut.weight]).T).chunk(2, -1)
            spread, kept = self.spatial.adjacency @ own, kept + self.shortcut.bias
        else:
            spread, kept = self.spatial(features), features
        return self.activation(self.temporal(spread.permute(0, 3, 1, 2)).permute(0, 2, 3, 1) + kept)


class FaceGCN(nn.Module):
    def __init__(self, edges: np.ndarray, nodes: int, channels: int, people: int) -> None:
        super().__init__()
        adjacency = normalised_adjacency(edges, nodes)
        sizes = zip((channels, *WIDTHS), WIDTHS, strict=False)
        self.blocks = nn.Sequential(*(Block(adjacency, inputs, outputs) for inputs, outputs in sizes))
        self.dropout = nn.Dropout(0.3)
        self.head = nn.Linear(nodes * WIDTHS[-1], people)  # each node has its own weights

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        """Maps features (sequences, frames, nodes, channels) to logits (sequences, people)."""
        return HEAD_SCALE * self.head(self.dropout(self.blocks(features).flatten(2))).mean(1)


def attribute(network: FaceGCN, features: torch.Tensor, first: int, second: int) -> tuple[torch.Tensor, float]:
    """Each input's part of one logit's lead over another, and the lead that no input at all would give.

    They sum to the lead exactly. Each rectifier is replaced by the straight line through what it does with these
    features and with none, which makes the network linear between the two (DeepLIFT's rescale rule).
    """

    def linearised(_: nn.Module, given: tuple[torch.Tensor], rectified: torch.Tensor) -> torch.Tensor:
        (own, empty), (own_out, empty_out) = given[0], rectified.detach()
        slope = ((own_out - empty_out) / (own - empty)).detach().nan_to_num()
        return torch.stack([empty_out + slope * (own - empty.detach()), empty_out])

    features = features.clone().requires_grad_()
    with ExitStack() as hooks:
        for rectifier in (one for one in network.modules() if isinstance(one, nn.ReLU)):
            hooks.enter_context(rectifier.register_forward_hook(linearised))
        logits = network(torch.stack([features, torch.zeros_like(features)]))
    lead, empty_lead = logits[:, first] - logits[:, second]
    return torch.autograd.grad(lead, features)[0] * features.detach(), empty_lead.item()
