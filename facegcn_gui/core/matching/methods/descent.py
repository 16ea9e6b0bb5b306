"""Stochastic gradient descent as in the Face-GCN paper. A resumed run ends with the same weights."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import loky
import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn
from torch.nn.functional import cross_entropy

from ...errors import CancelledError, FaceGCNError
from ...io.atomic import replacing
from .matcher import Training

LEARNING_RATE = 0.01
CHECKPOINT_EVERY_S = 20.0
Batches = Callable[[np.random.Generator], tuple[torch.Tensor, torch.Tensor]]


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def descend(network: nn.Module, batch: Batches, steps: int, training: Training) -> None:
    optimiser = torch.optim.SGD(network.parameters(), LEARNING_RATE, 0.9, weight_decay=1e-3, nesterov=True)
    first, saved, threads = _resume(training.checkpoint, network, optimiser), time.monotonic(), torch.get_num_threads()
    torch.set_num_threads(loky.cpu_count(only_physical_cores=True))  # the other workers are idle meanwhile
    try:
        for step in range(first, steps):
            # Each step has its own seed, so that it doesn't matter where the run began.
            rng = np.random.default_rng([training.seed, step])
            torch.manual_seed(rng.integers(2**62))
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 + np.cos(np.pi * step / steps)) / 2
            clips, people = batch(rng)
            loss = cross_entropy(network(clips.to(device())), people.to(device()), label_smoothing=0.1)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            try:
                training.report(step + 1, steps, loss.item())
            except CancelledError:
                _save(training.checkpoint, network, optimiser, step + 1)
                raise
            if time.monotonic() - saved > CHECKPOINT_EVERY_S:
                _save(training.checkpoint, network, optimiser, step + 1)
                saved = time.monotonic()
    finally:
        torch.set_num_threads(threads)
    if training.checkpoint:
        with suppress(OSError):  # there may be none, or no writable cache
            training.checkpoint.unlink()


def _save(path: Path | None, network: nn.Module, optimiser: torch.optim.Optimizer, step: int) -> None:
    momenta = {f"speed.{name}": optimiser.state[one]["momentum_buffer"] for name, one in network.named_parameters()}
    state = {**network.state_dict(), **momenta, "step": torch.tensor(step)}
    if path and path.parent.is_dir():  # the folder goes when a person is removed, and mustn't come back
        with suppress(FaceGCNError, SafetensorError), replacing(path) as temporary:
            save_file({name: one.contiguous() for name, one in state.items()}, temporary)


def _resume(path: Path | None, network: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    """Loads the checkpoint if there is one, and returns the number of steps that are done."""
    try:
        state = load_file(path or "")
    except (OSError, SafetensorError):
        return 0
    for name, one in network.named_parameters():
        optimiser.state[one]["momentum_buffer"] = state.pop(f"speed.{name}").to(one.device).clone()
    step = int(state.pop("step"))
    network.load_state_dict(state)
    return step
