"""Tensors in a safetensors file, which has a checksum and is replaced atomically."""

import json
import zlib
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from model.core.errors import InputError, first_line
from model.core.files import atomic_file, follow_umask, sync


def trained_weights(network: nn.Module) -> dict[str, Tensor]:
    state = network.state_dict(keep_vars=True)
    return {name: tensor for name, tensor in state.items() if tensor.requires_grad}


def frozen_weights(network: nn.Module) -> dict[str, Tensor]:
    state = network.state_dict(keep_vars=True)
    return {name: tensor for name, tensor in state.items() if not tensor.requires_grad}


def _checksum(tensors: dict[str, Tensor], progress: dict[str, Any]) -> int:
    """safetensors notices a cut file, but not changed bytes."""
    checksum = zlib.crc32(json.dumps(progress).encode())
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].reshape(-1).view(torch.uint8).numpy().data, checksum)
    return checksum


def write_tensors(path: Path, tensors: dict[str, Tensor], progress: dict[str, Any]) -> None:
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    # One key: safetensors writes several in no fixed order, and equal runs should be equal files.
    note = json.dumps({"progress": progress, "crc32": _checksum(tensors, progress)})
    with atomic_file(path) as temporary:
        try:
            save_file(tensors, temporary, {"paired-nmn": note})
        except SafetensorError as error:
            raise InputError(f"{path}: cannot be written ({first_line(error)})") from error
        follow_umask(temporary)
        sync(temporary)


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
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


def fill_network(network: nn.Module, weights: dict[str, Tensor], path: Path) -> None:
    try:
        network.load_state_dict(weights)
    except RuntimeError as error:
        cause = " ".join(str(error).split()[5:25])
        raise InputError(f"{path}: does not fit this run's settings ({cause})") from error
