"""Identification with Face-GCN: train the network to name the gallery's people."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from ..landmarks.augmentation import graph_edges
from .matcher import Model, Progress, Sample
from .st_gcn import FaceGCN

LEARNING_RATE = 0.01
BATCH, CLIP_FRAMES = 16, 3
EPOCHS, FEWEST_STEPS = 40, 200
SPREADS = torch.tensor([2.5, 2.5, 2.5, 200.0, 200.0, 200.0])  # mm and RGB; wide for colour, which light changes
DETAIL = 0.05  # which vertex comes where in a patch is mostly chance, so the patch's mean should lead
LIGHT_JITTER, BALANCE_JITTER = 0.12, 0.04


class FaceGCNMatcher:
    def fit(self, samples: Sequence[Sample], people: np.ndarray, progress: Progress) -> Model:
        torch.manual_seed(0)
        rng = np.random.default_rng(0)
        means = torch.stack([torch.from_numpy(sample.features).float().nanmean((0, 2)) for sample in samples])
        # Were only some scans coloured, having colour at all would tell people apart.
        centre = means.mean(0)[:, None]
        network = _network(samples[0], people.max() + 1)
        steps = max(FEWEST_STEPS, EPOCHS * len(samples) // BATCH)
        optimiser = torch.optim.SGD(network.parameters(), LEARNING_RATE, 0.9, weight_decay=1e-3, nesterov=True)
        decay = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
        chance = 1 / np.bincount(people)[people]  # someone with more sequences mustn't win more often
        for step in range(steps):
            progress(step, steps)
            chosen = rng.choice(len(samples), BATCH, p=chance / chance.sum())
            clips = torch.from_numpy(np.stack([_clip(samples[index].features, rng) for index in chosen])).float()
            gains = rng.normal(1, LIGHT_JITTER, (BATCH, 1)) * rng.normal(1, BALANCE_JITTER, (BATCH, 3))
            clips[..., 3:] *= torch.tensor(gains, dtype=torch.float32)[:, None, None, None]
            loss = cross_entropy(network(_inputs(clips, centre)), torch.from_numpy(people[chosen]), label_smoothing=0.1)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            decay.step()
        return {"centre": centre.numpy(), **{name: weights.numpy() for name, weights in network.state_dict().items()}}

    def scores(self, model: Model, probe: Sample) -> np.ndarray:
        weights = {name: torch.tensor(array) for name, array in model.items()}
        centre = weights.pop("centre")
        network = _network(probe, len(weights["head.bias"])).eval()
        network.load_state_dict(weights)
        with torch.inference_mode():
            return network(_inputs(torch.from_numpy(probe.features).float()[None], centre))[0].softmax(0).numpy()


def _network(sample: Sample, people: int) -> FaceGCN:
    _, nodes, points, channels = sample.features.shape
    return FaceGCN(graph_edges(), nodes, points * channels, people)


def _clip(frames: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    start = rng.integers(max(len(frames) - CLIP_FRAMES, 0) + 1)
    return frames[np.minimum(start + np.arange(CLIP_FRAMES), len(frames) - 1)]


def _inputs(patches: torch.Tensor, centre: torch.Tensor) -> torch.Tensor:
    """From (..., nodes, points, 6) to (..., nodes, channels), as differences from the gallery's average face."""
    mean = patches.mean(-2, keepdim=True)
    return torch.addcmul(((1 - DETAIL) * mean - centre) / SPREADS, patches, DETAIL / SPREADS).nan_to_num_().flatten(-2)
