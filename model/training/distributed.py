"""The processes that torchrun started, or this one alone."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from model.core.errors import InputError, first_line
from model.core.pretrained.devices import own_random_numbers, pick_device, torch_settings
from model.training.batches import divide

T = TypeVar("T")

_ADVICE = "start the processes with torchrun, or unset WORLD_SIZE to train in one"


@dataclass(frozen=True)
class World:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Whether this process is the one that writes files and prints."""
        return self.rank == 0

    def share(self, items: Sequence[T]) -> Sequence[T]:
        """This process's stretch of `items`."""
        return divide(items, self.size)[self.rank]

    def wrap(self, module: nn.Module) -> nn.Module:
        if self.size == 1:
            return module
        # Programs differ between processes, so a module may get no gradient on some, or on all.
        return DistributedDataParallel(module, find_unused_parameters=True)

    def synchronise(self, module: nn.Module) -> None:
        """Give every process the leader's weights."""
        for weight in module.parameters() if self.size > 1 else ():
            dist.broadcast(weight.detach(), 0)

    def total(self, values: Tensor) -> Tensor:
        if self.size > 1:
            dist.all_reduce(values)
        return values

    def gather(self, value: T) -> list[T]:
        values = [value] * self.size
        if self.size > 1:
            dist.all_gather_object(values, value)
        return values


@contextmanager
def join_world(device_name: str) -> Iterator[World]:
    size = _launcher_number("WORLD_SIZE", default="1")
    device = pick_device(_own_device(device_name) if size > 1 else device_name)
    with torch_settings(deterministic=device.type == "cpu"), own_random_numbers():
        yield from _joined(device, size) if size > 1 else [World(device)]


def _joined(device: torch.device, size: int) -> Iterator[World]:
    if (rank := _launcher_number("RANK")) >= size:
        raise InputError(f"environment variable RANK: {rank} is not below WORLD_SIZE, {size}")
    if device.type == "cuda":
        torch.cuda.set_device(device)
    try:
        dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
    except (ValueError, dist.DistError) as error:
        raise InputError(
            f"cannot join {size} processes ({first_line(error)}); {_ADVICE}"
        ) from error
    try:
        yield World(device, rank, size)
    finally:
        dist.destroy_process_group()


def _own_device(name: str) -> str:
    """Chosen before any is tried, or every process would take memory on the first GPU."""
    if name.startswith("cuda") or (name == "auto" and torch.cuda.is_available()):
        return f"cuda:{_launcher_number('LOCAL_RANK')}"
    return "cpu" if name in ("auto", "mps") else name  # MPS has no collective operations


def _launcher_number(name: str, default: str = "") -> int:
    text = os.environ.get(name) or default
    if not text.isdecimal():
        cause = f"'{text}' is not a whole number" if text else "not set, though WORLD_SIZE is"
        raise InputError(f"environment variable {name}: {cause}; {_ADVICE}")
    return int(text)
