"""Whether a device gives the CPU's losses, and how fast each preset trains on it.

The losses are those of the first updates, in fp32 and without dropout, from the same weights.
The speed is that of the preset as it stands.
"""

import sys
from argparse import Namespace

import torch

from benchmarks.frame import Benchmark, Figures
from benchmarks.training import Data, add_flags, epoch, make_network, make_trainer, seconds, select
from model.core.pretrained.devices import describe_device, pick_device
from model.core.versions import Version
from model.presets import PRESETS
from model.settings import Settings
from model.training.batches import epoch_batches

UPDATES = 4


def first_losses(settings: Settings, data: Data, device: torch.device) -> list[float]:
    exact = settings.updated({"precision": "fp32", "encoder_dropout": 0})
    trainer = make_trainer(make_network(exact, device), data)
    for part in trainer.network.modules():
        if isinstance(part, torch.nn.Dropout):
            part.p = 0.0
    batches = epoch_batches(trainer.examples, exact, 0)[:UPDATES]
    return [trainer.update(batch)["loss"] for batch in batches]


def try_preset(settings: Settings, data: Data, device: torch.device) -> Figures:
    here, there = (first_losses(settings, data, on) for on in (torch.device("cpu"), device))
    trainer = make_trainer(make_network(settings, device), data)
    epoch(trainer)  # to warm up
    return {
        "encoder": settings.encoder,
        "cpu_losses": here,
        "device_losses": there,
        "largest_relative_gap": max(abs(a - b) / a for a, b in zip(here, there, strict=True)),
        "questions_per_second": len(trainer.examples) / seconds(lambda: epoch(trainer), device),
    }


def measure(args: Namespace) -> Figures:
    data = select(Version.open(args.artifact, args.artifacts), args.min_questions, args.passages)
    device = pick_device(args.device)
    return {"device": describe_device(device), "torch": torch.__version__} | {
        name: try_preset(preset.updated(dict(args.set)), data, device)
        for name, preset in PRESETS.items()
    }


COMMAND = Benchmark(__doc__, measure)
add_flags(COMMAND)

if __name__ == "__main__":
    sys.exit(COMMAND.main())
