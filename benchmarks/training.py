"""How fast the trainer is, against the paper's way and against the bare encoder.

(a) the paper's way: joint encoding, fp32, batch 2, one program at a time
(b) the `quick` preset
(c) the bare encoder: forward over (b)'s packs, and backward through the layers that are trained

All three use the same encoder, weights to train, modules and questions, with all pairs. They take
turns, round after round, so that a busy spell slows them alike.
"""

import argparse
import json
import os
import resource
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, cast
from unittest.mock import patch

import torch
from tqdm import trange

from benchmarks.hardware import describe_hardware, gibibytes
from model.core.errors import InputError
from model.core.output.commands import run_command
from model.core.output.terminal import format_table
from model.core.pretrained.devices import uses_bf16
from model.core.tables import DROP_ORIGIN, TRAIN, Pair, Question
from model.core.versions import Version
from model.evaluation.predict import Predictor
from model.nmn.execution.executor import execute
from model.nmn.execution.trace import Trace
from model.nmn.network import Network
from model.objectives.examples import Example, participants
from model.objectives.objective import Objective
from model.objectives.preparation import build_examples
from model.settings import Settings
from model.training.batches import epoch_batches
from model.training.distributed import World, join_world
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

    def repeated(self, times: int) -> "Data":
        """Copies under new ids, which nothing can cache."""
        tags = [f"{copy}/" for copy in range(times)]
        return Data(
            {tag + key: text for tag in tags for key, text in self.passages.items()},
            [
                replace(q, question_id=tag + q.question_id, passage_id=tag + q.passage_id)
                for tag in tags
                for q in self.questions
            ],
            [
                replace(p, question_id=tag + p.question_id, partner_id=tag + p.partner_id)
                for tag in tags
                for p in self.pairs
            ],
        )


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


def make_trainer(network: Any, data: Data, world: World) -> Trainer:
    examples, _ = build_examples(network, data.passages, data.questions, data.pairs)
    trainer = Trainer(network, examples, world, Objective(network))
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


def prediction(network: Network, data: Data, batch_size: int) -> Job:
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


def take_turns(jobs: list[tuple[str, Job]], rounds: int, device: torch.device) -> dict[str, float]:
    """Each job's median seconds, after one turn to warm up."""
    for job in dict(jobs).values():
        job()
    times = defaultdict(list)
    for _ in trange(rounds, desc="Rounds"):
        for name, job in jobs:
            times[name].append(seconds(job, device))
    return {name: median(values) for name, values in times.items()}


def measure(data: Data, settings: Settings, rounds: int, world: World) -> dict[str, Any]:
    slow = replace(settings, encoding="joint", precision="fp32", batch_questions=2)
    networks = [Network(chosen).to(world.device) for chosen in (settings, slow)]
    ours, theirs = (make_trainer(network, data, world) for network in networks)
    count = len(ours.examples)
    # Predict with parsers that have learned to write programs of a real length, and the same ones.
    for _ in range(3):
        epoch(ours)
    readers = [Network(chosen).to(world.device) for chosen in (settings, slow)]
    for reader in readers:
        reader.load_state_dict(ours.network.state_dict())

    def from_tables(copies: int) -> Job:
        """Tokenising, the frozen layers and an epoch. Only the reader's answers are kept."""
        more, network = data.repeated(copies), Network(settings).to(world.device)

        def run() -> None:
            with TemporaryDirectory() as empty, patch.dict(os.environ, PAIRED_NMN_CACHE=empty):
                epoch(make_trainer(network, more, world))

        return run

    short: list[tuple[str, Job]] = [
        ("train (b)", lambda: epoch(ours)),
        ("train (c)", bare_encoder(ours)),
        ("predict (b)", prediction(readers[0], data, len(data.asked))),
        ("train (b), first epoch", from_tables(1)),
    ]
    long = [
        ("train (a)", the_papers_way(lambda: epoch(theirs))),
        ("predict (a)", the_papers_way(prediction(readers[1], data, 2))),
        ("large", from_tables(10)),
    ]
    # The short jobs are the noisier, so they run before each long one.
    times = take_turns([turn for job in long for turn in (*short, job)], rounds, world.device)
    small, large = times["train (b), first epoch"], times.pop("large")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "hardware": describe_hardware(),
        "device": str(world.device),
        "precision": "bf16" if uses_bf16(settings.precision, world.device) else "fp32",
        "encoder": settings.encoder,
        "passages": len(data.passages),
        "questions": count,
        "questions_per_second": {
            name: (count if name.startswith("train") else len(data.asked)) / time_taken
            for name, time_taken in sorted(times.items())
        },
        "ratios": {
            "training speed, (b) over (a)": times["train (a)"] / times["train (b)"],
            "prediction speed, (b) over (a)": times["predict (a)"] / times["predict (b)"],
            "training time, (b) over (c)": times["train (b)"] / times["train (c)"],
            "time for ten times the passages": large / small,
        },
        "peak_gib": gibibytes(peak),
    }


def benchmark(args: argparse.Namespace) -> None:
    data = select(Version.open(args.artifact, args.artifacts), args.min_questions, args.passages)
    changes: Iterable[tuple[str, str, str]] = (pair.partition("=") for pair in args.set)
    settings = Settings(epochs=1000, schedule="constant").updated({k: v for k, _, v in changes})
    with join_world(args.device) as world:
        result = measure(data, settings, args.rounds, world)
    if args.json:
        print(json.dumps(result, indent=2))
        return
    print("{hardware}; {device}, {precision}; {encoder}".format(**result))
    print("{passages} passages, {questions} questions; peak {peak_gib:.2f} GiB\n".format(**result))
    print(format_table(["job", "questions a second"], result["questions_per_second"].items()))
    print("\n" + format_table(["ratio", "value"], result["ratios"].items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--artifact", default="latest", help="a version's id, tag or path")
    parser.add_argument("--artifacts", default="artifacts", help="where ids and tags are found")
    parser.add_argument("--passages", type=int, default=12, help="how many to use")
    parser.add_argument("--min-questions", type=int, default=10, help="with programs, a passage")
    parser.add_argument("--rounds", type=int, default=3, help="timed turns of each job")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", help="change settings")
    parser.add_argument("--json", action="store_true", help="print JSON alone")
    parser.set_defaults(action=benchmark)
    sys.exit(run_command(parser.parse_args()))
