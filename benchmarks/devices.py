"""Whether a device gives the CPU's losses, and how fast each preset trains on it.

The losses are those of the first updates, in fp32 and without dropout, from the same weights.
The speed is that of the preset as it stands.
"""

import argparse
import json
import sys
from dataclasses import replace
from typing import Any

import torch

from benchmarks.hardware import describe_hardware
from benchmarks.training import Data, epoch, make_trainer, seconds, select
from model.core.output.commands import run_command
from model.core.pretrained.devices import pick_device
from model.core.versions import Version
from model.nmn.network import Network
from model.settings import PRESETS, Settings
from model.training.batches import epoch_batches
from model.training.distributed import World
from model.training.loop import Trainer

UPDATES = 4


def seeded_trainer(settings: Settings, data: Data, device: torch.device) -> Trainer:
    torch.manual_seed(settings.seed)
    return make_trainer(Network(settings).to(device), data, World(device))


def first_losses(settings: Settings, data: Data, device: torch.device) -> list[float]:
    exact = replace(settings, precision="fp32", encoder_dropout=0.0, parser_dropout=0.0)
    trainer = seeded_trainer(exact, data, device)
    for part in trainer.network.modules():
        if isinstance(part, torch.nn.GRU):
            part.dropout = 0.0
    batches = epoch_batches(trainer.examples, exact, 0)[:UPDATES]
    return [trainer.update(batch)["loss"] for batch in batches]


def measure(settings: Settings, data: Data, device: torch.device) -> dict[str, Any]:
    here, there = (first_losses(settings, data, on) for on in (torch.device("cpu"), device))
    trainer = seeded_trainer(settings, data, device)
    epoch(trainer)  # to warm up
    return {
        "encoder": settings.encoder,
        "cpu_losses": here,
        "device_losses": there,
        "largest_relative_gap": max(abs(a - b) / a for a, b in zip(here, there, strict=True)),
        "questions_per_second": len(trainer.examples) / seconds(lambda: epoch(trainer), device),
    }


def benchmark(args: argparse.Namespace) -> None:
    data = select(Version.open(args.artifact, args.artifacts), args.min_questions, args.passages)
    device = pick_device(args.device)
    result: dict[str, Any] = {
        "hardware": describe_hardware(),
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else device.type,
        "torch": torch.__version__,
    }
    for preset in ("quick", "paper"):
        settings = replace(PRESETS[preset], encoder=getattr(args, f"{preset}_encoder"))
        result[preset] = measure(settings, data, device)
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--artifact", default="latest", help="a version's id, tag or path")
    parser.add_argument("--artifacts", default="artifacts", help="where ids and tags are found")
    parser.add_argument("--passages", type=int, default=12, help="how many to use")
    parser.add_argument("--min-questions", type=int, default=10, help="with programs, a passage")
    parser.add_argument("--device", default="auto")
    for name in ("quick", "paper"):
        parser.add_argument(f"--{name}-encoder", default=PRESETS[name].encoder)
    parser.set_defaults(action=benchmark)
    sys.exit(run_command(parser.parse_args()))
