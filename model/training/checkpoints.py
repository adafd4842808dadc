"""Weights, optimiser state and progress, saved together."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from model.runs import CHECKPOINT, Run
from model.weights import fill_network, read_tensors, trained_weights, write_tensors


def save_checkpoint(
    network: nn.Module, optimizer: torch.optim.Optimizer, progress: dict[str, Any], path: Path
) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in trained_weights(network).items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor for name, tensor in state.items()}
    write_tensors(path, tensors, progress)


def load_checkpoint(
    network: nn.Module, optimizer: torch.optim.Optimizer, run: Run
) -> dict[str, Any]:
    """Restore both, and return the progress that was saved with them."""
    tensors, progress = read_tensors(run.path / CHECKPOINT)
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for key, tensor in tensors.items():
        owner, _, name = key.partition("/")
        groups[owner][name] = tensor
    fill_network(network, run.frozen_weights() | groups.pop("network", {}), run.path / CHECKPOINT)
    state = {int(index): moments for index, moments in groups.items()}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return progress
