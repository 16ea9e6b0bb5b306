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
from .graph_variation import node_scaling, random_gaps, random_moves, random_shading, skin_normals
from .matcher import Evidence, Model, Part, Sample, Training, means_by_person, parts
from .registry import Method
from .schedule import BATCH, CLIP_FRAMES, step_count
from .st_gcn import HEAD_SCALE, FaceGCN, attribute

SPREADS = torch.tensor([2.5, 2.5, 2.5, 200.0, 200.0, 200.0])  # mm and RGB; wide for colour, which light changes
DETAIL = 0.05  # the weight of a patch's points against its mean, since their order is mostly chance
LIGHT_JITTER, BALANCE_JITTER = 0.12, 0.04
MADE_UP_SPREADS = np.array([2.5, 2.5, 2.5, 15, 15, 15])  # about as much as people differ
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
        self._is_varied = "as-scanned" not in variants
        self._loaded: tuple[Model, FaceGCN] | None = None

    def fit(self, samples: Sequence[Sample], people: np.ndarray, training: Training) -> Model:
        means, products = [], torch.zeros(self._nodes, 3, 3)
        for sample in samples:
            [patches] = self._patches(sample, self._positions(sample)[:1])
            means.append(patches.mean(1))
            offsets = (patches - means[-1][:, None])[..., :3].nan_to_num()
            products += offsets.mT @ offsets
        stacked = torch.stack(means)
        # Were only some scans coloured, having colour at all would tell people apart.
        coloured = stacked[..., 3].isfinite().any(1).all()
        model = {"centre": torch.where(coloured | (SHAPE > 0), stacked.nanmean(0), torch.nan)[:, None].numpy()}
        normals = skin_normals(products.numpy()) if self._is_varied else None
        if normals is not None:
            model["scaling"] = (SPREADS[0].item() * node_scaling(normals)).astype("f4")
        frames = min(max(len(self._positions(sample)) for sample in samples), CLIP_FRAMES)
        torch.manual_seed(training.seed)
        network = self._new_network(int(people.max()) + 1)
        batches = partial(self._batch, samples, people, model, normals, frames)
        descend(network, batches, step_count(len(samples), stills=frames == 1), training)
        return model | {name: one.cpu().numpy() for name, one in network.state_dict().items()}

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
                {name: torch.tensor(one) for name, one in model.items() if name not in ("centre", "scaling")}
            )
        return self._loaded[1]

    def _inputs(self, model: Model, sample: Sample) -> torch.Tensor:
        patches = self._patches(sample, self._positions(sample))
        return _as_inputs(patches, _patch_means(patches), model, self._channels).to(device())

    def _batch(
        self,
        samples: Sequence[Sample],
        people: np.ndarray,
        model: Model,
        normals: np.ndarray | None,
        frames: int,
        rng: np.random.Generator,
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Makes one training batch of short clips, each varied afresh. Frames are read from disk as needed."""
        chance = 1 / np.bincount(people)[people]  # someone with more sequences mustn't win more often
        chosen = rng.choice(len(samples), BATCH, p=chance / chance.sum())
        clips = torch.empty(BATCH, frames, self._nodes, self._points * 6)
        for clip, index in zip(clips, chosen, strict=True):
            positions = self._positions(samples[index])
            start = rng.integers(max(len(positions) - frames, 0) + 1)
            patches = self._patches(
                samples[index], [positions[min(start + at, len(positions) - 1)] for at in range(frames)]
            )
            means = _patch_means(patches).numpy()
            varied = means.copy() if normals is None else _varied(means, model["centre"][:, 0], normals, rng)
            varied[..., 3:] *= rng.normal(1, LIGHT_JITTER) * rng.normal(1, BALANCE_JITTER, 3)
            if normals is not None:  # A node that the scan lacks is given a flat patch.
                patches.nan_to_num_()
            _as_inputs(patches, torch.from_numpy(means), model, self._channels, torch.from_numpy(varied), clip)
        return clips, torch.from_numpy(people[chosen])


def _varied(means: np.ndarray, centre: np.ndarray, normals: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The patches' means (frames, nodes, 6) as another scan might give them.

    What this scan lacks is made up afresh each time, so that the network can't learn to know someone by their holes.
    """
    varied = np.where(np.isnan(means), centre + MADE_UP_SPREADS * rng.normal(size=centre.shape), means).astype("f4")
    varied[..., :3] += random_moves(normals, rng)
    varied[..., 3:] *= random_shading(len(normals), rng)[:, None]
    varied[:, random_gaps(len(normals), rng)] = np.nan
    return varied


def _patch_means(patches: torch.Tensor) -> torch.Tensor:
    return torch.full((patches.shape[2],), 1 / patches.shape[2]) @ patches


def _as_inputs(
    patches: torch.Tensor,
    means: torch.Tensor,
    model: Model,
    channels: torch.Tensor,
    moved_means: torch.Tensor | None = None,
    out: torch.Tensor | None = None,
) -> torch.Tensor:
    """Turns patches (frames, nodes, points, 6) into inputs (frames, nodes, channels), less the gallery's average.

    Each patch may be moved from its mean to another. Missing values become 0, which stands for that average.
    """
    points, scale = patches.shape[2], channels / SPREADS
    offsets = (means if moved_means is None else moved_means) - torch.tensor(model["centre"][:, 0])
    if "scaling" in model:
        offsets[..., :3] = (torch.tensor(model["scaling"]) @ offsets[..., :3, None])[..., 0]
    shift = (offsets - DETAIL * means.nan_to_num()) * scale
    return torch.addcmul(
        shift.repeat(1, 1, points), patches.flatten(2), (DETAIL * scale).repeat(points), out=out
    ).nan_to_num_()
