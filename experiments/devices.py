"""Whether a device computes what the CPU does, and how fast each preset trains on it.

It compares each preset's first updates, without dropout and from the same weights, and the reader's
guesses. The CPU works in fp32. The device does too, and then in bf16 if training would use that.
A gap above the limit is an error. The speed is that of the preset as it stands.
"""

import json
import sys
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from experiments.command import Figures, Study
from model.core.errors import InputError
from model.core.output.terminal import warn
from model.core.pretrained.devices import describe_device, pick_device, torch_settings, uses_bf16
from model.core.pretrained.hub import model_revision
from model.core.pretrained.reader import DEFAULT_READER, SpanReader
from model.core.tables import DROP_ORIGIN, TRAIN, Pair, Question
from model.core.versions import Version
from model.objectives.preparation import build_examples
from model.parts import parts_of
from model.presets import PRESETS
from model.settings import Settings
from model.training.batches import epoch_batches
from model.training.distributed import World
from model.training.loop import Trainer

UPDATES = 4
QUESTIONS, CHARACTERS = 16, 600  # that the reader is given
LARGEST_GAPS = {"fp32": 0.005, "bf16": 0.06}  # a healthy bf16 moves the usual reader by 0.02
CPU = torch.device("cpu")


class Data(NamedTuple):
    passages: dict[str, str]
    questions: list[Question]  # partners included
    pairs: list[Pair]


def select(version: Version, min_questions: int, most: int) -> Data:
    usable = [q for q in version.questions() if q.split == TRAIN and q.program and not q.repeat_of]
    sizes = Counter(q.passage_id for q in usable if q.origin == DROP_ORIGIN)
    eligible = [key for key, size in sizes.items() if size >= min_questions]
    if not eligible:
        raise InputError(
            f"version {version.id}: no training passage has {min_questions} questions with "
            "programs; lower --min-questions"
        )
    chosen = eligible[:: max(len(eligible) // most, 1)][:most]
    questions = [question for question in usable if question.passage_id in chosen]
    ids = {question.question_id for question in questions}
    return Data(version.passages(), questions, [p for p in version.pairs() if p.question_id in ids])


def make_trainer(settings: Settings, data: Data, device: torch.device) -> Trainer:
    torch.manual_seed(settings.seed)
    parts = parts_of(settings)
    network = parts.network().to(device)
    examples, _ = build_examples(network, *data)
    trainer = Trainer(parts.objective(network), examples, World(device), parts.clip)
    trainer.work_ahead()
    return trainer


def questions_per_second(trainer: Trainer) -> float:
    """In the second epoch, as the first warms the device up."""
    for epoch in range(2):
        started = time.perf_counter()
        for batch in epoch_batches(trainer.examples, trainer.settings, epoch):
            trainer.update(batch)  # which waits for the device, to report the loss
    return len(trainer.examples) / (time.perf_counter() - started)


def first_updates(
    settings: Settings, data: Data, device: torch.device, precision: str
) -> list[float]:
    """Their losses, and the first gradient's norm, as a low rate hides a wrong gradient."""
    rates = [name for name in asdict(settings) if name.endswith("dropout")]
    exact = settings.updated({"precision": precision} | dict.fromkeys(rates, 0))
    trainer = make_trainer(exact, data, device)
    for part in trainer.network.modules():
        if isinstance(part, torch.nn.Dropout):
            part.p = 0.0
    reports = list(map(trainer.update, epoch_batches(trainer.examples, exact, 0)[:UPDATES]))
    return [*(report["loss"] for report in reports), reports[0]["gradient_norm"]]


def best_chances(name: str, data: Data, device: torch.device, precision: str) -> list[float]:
    """In percent."""
    reader = SpanReader(name, str(device), precision)
    asked = [(q.question, data.passages[q.passage_id]) for q in data.questions[:QUESTIONS]]
    return [100 * reader.read(*texts, CHARACTERS)[0].chance for texts in asked]


def compared(
    compute: Callable[[torch.device, str], list[float]], device: torch.device, precision: str
) -> Figures:
    """A gap is the mean difference, relative to each of the CPU's values that is above 1."""
    tried = ["fp32", "bf16"] if uses_bf16(precision, device) else ["fp32"]
    here, there = compute(CPU, "fp32"), {name: compute(device, name) for name in tried}
    gaps = {name: np.abs(np.subtract(there[name], here)) / np.maximum(here, 1) for name in tried}
    return {"cpu": here, **there, "gaps": {name: float(gap.mean()) for name, gap in gaps.items()}}


def try_preset(settings: Settings, data: Data, device: torch.device) -> Figures:
    figures = compared(partial(first_updates, settings, data), device, settings.precision)
    speed = questions_per_second(make_trainer(settings, data, device))
    return figures | {"encoder": settings.encoder, "questions_per_second": speed}


def reader_at_hand(asked: str) -> str:
    """A machine without a network may lack the usual reader, which not every preset needs."""
    if asked != "auto":
        return asked
    try:
        model_revision(DEFAULT_READER)
    except InputError as error:
        warn(f"the reader is not tried: {error}")
        return "none"
    return DEFAULT_READER


@torch_settings()
def measure(args: Namespace) -> Figures:
    data = select(Version.open(args.artifact, args.artifacts), args.min_questions, args.passages)
    device, changes, figures = pick_device(args.device), dict(args.set), {}
    asked = Settings().updated(changes)
    if (reader := reader_at_hand(asked.reader)) != "none":
        figures["reader"] = compared(partial(best_chances, reader, data), device, asked.precision)
    for name, preset in PRESETS.items():
        own = {"reader": "none" if preset.reader == "none" else reader}
        figures[name] = try_preset(preset.updated(changes | own), data, device)
    if faults := [
        f"{name} by {gap:.1%} in {precision}"
        for name, found in figures.items()
        for precision, gap in found["gaps"].items()
        if not gap <= LARGEST_GAPS[precision]  # which NaN is not
    ]:
        print(json.dumps(figures, indent=2))
        raise InputError(f"{describe_device(device)} differs from the CPU: {', '.join(faults)}")
    return {"device": describe_device(device), "torch": torch.__version__} | figures


COMMAND = Study("devices", __doc__, measure)
COMMAND.add_version()
COMMAND.add_training_settings()
COMMAND.add_argument("--passages", type=int, default=12, help="how many to train on")
COMMAND.add_argument("--min-questions", type=int, default=10, help="with programs, a passage")

if __name__ == "__main__":
    sys.exit(COMMAND.main())
