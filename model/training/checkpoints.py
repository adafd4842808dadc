"""Weights and optimiser state as safetensors, each in one file that is replaced atomically."""

import json
import zlib
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from model.core.errors import InputError, first_line
from model.core.files import atomic_file, sync


def save_weights(network: nn.Module, path: Path) -> None:
    _write(path, network.state_dict(), {})


def load_weights(network: nn.Module, path: Path) -> None:
    _fill(network, _read(path)[0], path)


def save_checkpoint(
    network: nn.Module, optimizer: torch.optim.Optimizer, progress: dict[str, Any], path: Path
) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor for name, tensor in state.items()}
    _write(path, tensors, progress)


def load_checkpoint(
    network: nn.Module, optimizer: torch.optim.Optimizer, path: Path
) -> dict[str, Any]:
    """Restore both, and return the progress that was saved with them."""
    tensors, progress = _read(path)
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for key, tensor in tensors.items():
        owner, _, name = key.partition("/")
        groups[owner][name] = tensor
    _fill(network, groups.pop("network", {}), path)
    state = {int(index): moments for index, moments in groups.items()}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return progress


def _checksum(tensors: dict[str, Tensor], progress: dict[str, Any]) -> int:
    """safetensors notices a cut file, but not changed bytes."""
    checksum = zlib.crc32(json.dumps(progress).encode())
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].reshape(-1).view(torch.uint8).numpy().data, checksum)
    return checksum


def _write(path: Path, tensors: dict[str, Tensor], progress: dict[str, Any]) -> None:
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    # One key: safetensors writes several in no fixed order, and equal runs should be equal files.
    note = json.dumps({"progress": progress, "crc32": _checksum(tensors, progress)})
    with atomic_file(path) as temporary:
        try:
            save_file(tensors, temporary, {"paired-nmn": note})
        except SafetensorError as error:
            raise InputError(f"{path}: cannot be written ({first_line(error)})") from error
        sync(temporary)


def _read(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            note = json.loads((file.metadata() or {}).get("paired-nmn", "{}"))
    except (SafetensorError, OSError, ValueError) as error:
        raise InputError(f"{path}: damaged ({first_line(error)})") from error
    progress = note.get("progress", {})
    if note and note.get("crc32") != _checksum(tensors, progress):
        raise InputError(f"{path}: damaged (its contents differ from its checksum)")
    return tensors, progress


def _fill(network: nn.Module, weights: dict[str, Tensor], path: Path) -> None:
    try:
        network.load_state_dict(weights)
    except RuntimeError as error:
        cause = " ".join(str(error).split()[5:25])
        raise InputError(f"{path}: does not fit this run's settings ({cause})") from error
