"""How fast the trainer is, against the paper's way and against the bare encoder.

(a) the paper's way: joint encoding, fp32, batch 2, one program at a time
(b) the `quick` preset
(c) the bare encoder: forward over (b)'s packs, and backward through the layers that are trained

All three use the same encoder, weights to train, modules and questions, with all pairs. They take
turns, round after round, so that a busy spell slows them alike.
"""

import os
import sys
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, cast
from unittest.mock import patch

import torch
from tqdm import trange

from benchmarks.frame import Benchmark, Figures
from model.base import BaseNetwork
from model.core.errors import InputError
from model.core.pretrained.devices import describe_device, pick_device, uses_bf16
from model.core.tables import DROP_ORIGIN, TRAIN, Pair, Question
from model.core.versions import Version
from model.evaluation.predict import Predictor
from model.nmn.execution.executor import execute
from model.nmn.execution.trace import Trace
from model.objectives.examples import Example, participants
from model.objectives.preparation import build_examples
from model.parts import parts_of
from model.presets import PRESETS
from model.settings import Settings
from model.training.batches import epoch_batches
from model.training.distributed import World
from model.training.loop import Trainer

Job = Callable[[], object]


@dataclass
class Data:
    passages: dict[str, str]
    questions: list[Question]  # partners included
    pairs: list[Pair]

    @property
    def asked(self) -> list[Question]:
        return [question for question in self.questions if question.origin == DROP_ORIGIN]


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
    ids, passages = {question.question_id for question in questions}, version.passages()
    pairs = [pair for pair in version.pairs() if pair.question_id in ids]
    return Data({key: passages[key] for key in chosen}, questions, pairs)


def one_program_at_a_time(*arguments: Any) -> Trace:
    *shared, wanted = arguments
    merged = Trace()
    for _, group in groupby(sorted(set(wanted)), key=lambda key: key[0]):
        merged.merge(execute(*shared, list(group)))  # type: ignore[call-arg]
    return merged


def the_papers_way(job: Job) -> Job:
    def run() -> None:
        with (
            patch("model.objectives.objective.execute", one_program_at_a_time),
            patch("model.nmn.network.execute", one_program_at_a_time),
        ):
            job()

    return run


def make_network(settings: Settings, device: torch.device) -> BaseNetwork:
    torch.manual_seed(settings.seed)
    return parts_of(settings).network().to(device)


def make_trainer(network: BaseNetwork, data: Data) -> Trainer:
    parts = parts_of(network.settings)
    examples, _ = build_examples(network, data.passages, data.questions, data.pairs)
    trainer = Trainer(parts.objective(network), examples, World(network.device), parts.clip)
    trainer.work_ahead()
    return trainer


def epoch(trainer: Trainer) -> None:
    for batch in epoch_batches(trainer.examples, trainer.settings, 0):
        trainer.update(batch)


def bare_encoder(trainer: Trainer) -> Job:
    network, examples = trainer.network, cast(list[Example], trainer.examples)
    batches = [
        network.pack([question.item for question in participants(batch)], network.device)
        for batch in epoch_batches(examples, trainer.settings, 0)
    ]

    def run() -> None:
        for batch in batches:
            if (loss := network.encoder.read(batch).square().mean()).requires_grad:
                loss.backward()
                network.encoder.zero_grad()

    return run


def prediction(network: BaseNetwork, data: Data, batch_size: int) -> Job:
    def run() -> None:
        predictor, asked = Predictor(network, data.passages), data.asked
        for start in range(0, len(asked), batch_size):
            predictor.predict(asked[start : start + batch_size])

    return run


def seconds(job: Job, device: torch.device) -> float:
    started = time.perf_counter()
    job()
    if device.type != "cpu":
        torch.accelerator.synchronize()
    return time.perf_counter() - started


def take_turns(jobs: dict[str, Job], rounds: int, device: torch.device) -> dict[str, float]:
    """Each job's median seconds, after one round to warm up."""
    times = [{name: seconds(jobs[name], device) for name in jobs} for _ in trange(1 + rounds)]
    return {name: median(turn[name] for turn in times[1:]) for name in jobs}


def measure(args: Namespace) -> Figures:
    data = select(Version.open(args.artifact, args.artifacts), args.min_questions, args.passages)
    settings = PRESETS["quick"].updated({"epochs": 1000, "schedule": "constant"} | dict(args.set))
    slow = settings.updated({"encoding": "joint", "precision": "fp32", "batch_questions": 2})
    device = pick_device(args.device)
    ours, theirs = (make_trainer(make_network(one, device), data) for one in (settings, slow))
    # Predict with parsers that have learned to write programs of a real length, and the same ones.
    for _ in range(3):
        epoch(ours)
    readers = [make_network(one, device) for one in (settings, slow)]
    for reader in readers:
        reader.load_state_dict(ours.network.state_dict())
    untrained = make_network(settings, device)

    def first_epoch() -> None:
        """Tokenising, the frozen layers and an epoch."""
        with TemporaryDirectory() as empty, patch.dict(os.environ, PAIRED_NMN_CACHE=empty):
            epoch(make_trainer(untrained, data))

    jobs = {
        "train (a)": the_papers_way(lambda: epoch(theirs)),
        "train (b)": lambda: epoch(ours),
        "train (b), first epoch": first_epoch,
        "train (c)": bare_encoder(ours),
        "predict (a)": the_papers_way(prediction(readers[1], data, 2)),
        "predict (b)": prediction(readers[0], data, len(data.asked)),
    }
    times = take_turns(jobs, args.rounds, device)
    return {
        "device": describe_device(device),
        "precision": "bf16" if uses_bf16(settings.precision, device) else "fp32",
        "encoder": settings.encoder,
        "passages": len(data.passages),
        "questions": len(ours.examples),
        "questions_per_second": {
            name: len(ours.examples if name.startswith("train") else data.asked) / time_taken
            for name, time_taken in times.items()
        },
        "ratios": {
            "training speed, (b) over (a)": times["train (a)"] / times["train (b)"],
            "prediction speed, (b) over (a)": times["predict (a)"] / times["predict (b)"],
            "training time, (b) over (c)": times["train (b)"] / times["train (c)"],
        },
    }


def add_flags(command: Benchmark) -> None:
    command.add_version()
    command.add_training_settings()
    command.add_argument("--passages", type=int, default=12, help="how many to use")
    command.add_argument("--min-questions", type=int, default=10, help="with programs, a passage")


COMMAND = Benchmark(__doc__, measure)
add_flags(COMMAND)
COMMAND.add_argument("--rounds", type=int, default=3, help="timed turns of each job")

if __name__ == "__main__":
    sys.exit(COMMAND.main())
