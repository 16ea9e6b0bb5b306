"""Identification with Face-GCN: train the network to name the gallery's people."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch

from ...landmarks import ibug
from ...landmarks.augmentation import NODE_COUNT, average_nodes, graph_edges, node_names
from ..features.patches import PATCH_POINTS
from ..features.regions import REGIONS, region_of
from .descent import descend, device
from .matcher import Evidence, Model, Part, Sample, Training, means_by_person, parts
from .registry import Method
from .schedule import BATCH, CLIP_FRAMES, step_count
from .st_gcn import HEAD_SCALE, FaceGCN, attribute

SPREADS = torch.tensor([2.5, 2.5, 2.5, 200.0, 200.0, 200.0])  # mm and RGB; wide for colour, which light changes
DETAIL = 0.05  # the weight of a patch's points against its mean, since their order is mostly chance
LIGHT_JITTER, BALANCE_JITTER = 0.12, 0.04
SHAPE = torch.tensor([1.0, 1, 1, 0, 0, 0])
ENROLLED_SHARPNESS = 20.0
BIAS_PART = "the network's own bias"


class GraphMatcher:
    def __init__(self, method: Method) -> None:
        variants = method.variants
        self._nodes = ibug.COUNT if "no-augmentation" in variants else NODE_COUNT
        self._points = 100 if "k100" in variants else PATCH_POINTS
        self._channels = torch.ones(6)
        if "shape-only" in variants:
            self._channels = SHAPE
        elif "texture-only" in variants:
            self._channels = 1 - SHAPE
        self._one_frame = "one-frame" in variants
        self._loaded: tuple[Model, FaceGCN] | None = None

    def fit(self, samples: Sequence[Sample], people: np.ndarray, training: Training) -> Model:
        firsts = (self._patches(sample, self._positions(sample)[:1])[0].mean(1) for sample in samples)
        means = torch.stack(list(firsts))
        # Were only some scans coloured, having colour at all would tell people apart.
        coloured = means[..., 3].isfinite().any(1).all()
        centre = torch.where(coloured | (SHAPE > 0), means.nanmean(0), torch.nan)[:, None]
        torch.manual_seed(training.seed)
        network = self._new_network(int(people.max()) + 1)
        descend(network, partial(self._batch, samples, people, centre), step_count(len(samples)), training)
        return {"centre": centre.numpy(), **{name: one.cpu().numpy() for name, one in network.state_dict().items()}}

    def enrol(self, model: Model, samples: Sequence[Sample], people: np.ndarray) -> Model:
        """The head is replaced by one that finds the nearest person's mean in the network's last features."""
        with torch.no_grad():
            last = [
                self._network(model).blocks(self._inputs(model, one)[None])[0].mean(0).ravel().cpu().numpy()
                for one in samples
            ]
        means = means_by_person(np.array(last), people)
        sharpness = ENROLLED_SHARPNESS / HEAD_SCALE / (means**2).sum(1).mean()
        return model | {"head.weight": 2 * sharpness * means, "head.bias": -sharpness * (means**2).sum(1)}

    def rank(self, model: Model, probe: Sample) -> np.ndarray:
        with torch.no_grad():
            return self._network(model)(self._inputs(model, probe)[None])[0].double().log_softmax(0).cpu().numpy()

    def explain(self, model: Model, probe: Sample, first: int, second: int) -> Evidence:
        amounts, empty = attribute(self._network(model), self._inputs(model, probe), first, second)
        by_channel = amounts.double().unflatten(2, (-1, 2, 3)).sum((2, 4)).cpu().numpy()
        cells, bias = np.zeros((len(probe.frames), self._nodes)), Part(BIAS_PART, empty)
        cells[self._positions(probe)] = by_channel.sum(2)
        by_node = cells.sum(0).tolist()
        by_region = np.bincount(region_of(average_nodes()[: self._nodes]), by_node, len(REGIONS))
        splits = {
            "landmark": [Part(node_names()[node], amount, (node,)) for node, amount in enumerate(by_node)],
            "frame": parts(map(str, range(len(cells))), cells.sum(1)),
            "channel": parts(("shape", "texture"), by_channel.sum((0, 1))),
            "region": parts(REGIONS, by_region),
        }
        return Evidence({kind: [*split, bias] for kind, split in splits.items()}, cells)

    def _new_network(self, people: int) -> FaceGCN:
        edges = graph_edges()
        return FaceGCN(edges[edges.max(1) < self._nodes], self._nodes, self._points * 6, people).to(device())

    def _positions(self, sample: Sample) -> list[int]:
        return [len(sample.frames) // 2] if self._one_frame else list(range(len(sample.frames)))

    def _patches(self, sample: Sample, positions: list[int]) -> torch.Tensor:
        return torch.from_numpy(sample.features(positions))[:, : self._nodes, : self._points].float()

    def _network(self, model: Model) -> FaceGCN:
        if self._loaded is None or self._loaded[0] is not model:
            self._loaded = model, self._new_network(len(model["head.bias"])).eval()
            self._loaded[1].load_state_dict(
                {name: torch.tensor(one) for name, one in model.items() if name != "centre"}
            )
        return self._loaded[1]

    def _inputs(self, model: Model, sample: Sample) -> torch.Tensor:
        patches = self._patches(sample, self._positions(sample))
        return _centred(patches, torch.tensor(model["centre"]), self._channels).to(device())

    def _batch(
        self, samples: Sequence[Sample], people: np.ndarray, centre: torch.Tensor, rng: np.random.Generator
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Makes one training batch of short clips with jittered lighting. Frames are read from disk as needed."""
        chance = 1 / np.bincount(people)[people]  # someone with more sequences mustn't win more often
        chosen = rng.choice(len(samples), BATCH, p=chance / chance.sum())
        frames = 1 if self._one_frame else CLIP_FRAMES
        clips = torch.empty(BATCH, frames, self._nodes, self._points * 6)
        for clip, index in zip(clips, chosen, strict=True):
            positions = self._positions(samples[index])
            start = rng.integers(max(len(positions) - frames, 0) + 1)
            patches = self._patches(
                samples[index], [positions[min(start + at, len(positions) - 1)] for at in range(frames)]
            )
            gains = [1, 1, 1, *rng.normal(1, LIGHT_JITTER) * rng.normal(1, BALANCE_JITTER, 3)]
            _centred(patches, centre, self._channels, torch.tensor(gains, dtype=torch.float32), clip)
        return clips, torch.from_numpy(people[chosen])


def _centred(
    patches: torch.Tensor,
    centre: torch.Tensor,
    channels: torch.Tensor,
    gains: torch.Tensor | float = 1.0,
    out: torch.Tensor | None = None,
) -> torch.Tensor:
    """Turns patches (frames, nodes, points, 6) into inputs (frames, nodes, channels), less the gallery's average.

    Missing values become 0, which stands for that average.
    """
    points, scale = patches.shape[2], channels / SPREADS
    flat = patches.flatten(2)
    means = (torch.full((points,), 1 / points) @ patches) * gains
    shift = ((1 - DETAIL) * means - centre[:, 0]) * scale
    return torch.addcmul(
        shift.repeat(1, 1, points), flat, (DETAIL * gains * scale).repeat(points), out=out
    ).nan_to_num_()
