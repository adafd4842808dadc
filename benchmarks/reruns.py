"""Whole `luigi` commands for found and template pairs: cold, after a threshold change, and cold
on ten times the passages."""

import argparse
import csv
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.hardware import describe_hardware, gibibytes
from model.core.errors import InputError
from model.core.files import parse_json
from model.core.output.commands import run_command
from model.core.output.terminal import format_table
from model.core.versions import Version
from pipeline.sources.catalog import BREAK, DROP, SAMPLE
from pipeline.sources.qdmr import read_decompositions

THRESHOLDS = ("0.65", "0.7", "0.75", "0.8", "0.85")


class Cost(NamedTuple):
    seconds: float
    peak_gib: float
    questions: int


def build(data: Path, artifacts: Path, *flags: str) -> Cost:
    command = [sys.executable, "-m", "luigi", "--module", "pipeline", "PairingDataset", *flags]
    command += ["--sources", "found,template"]
    command += ["--paths-data", str(data), "--paths-artifacts", str(artifacts)]
    started = time.perf_counter()
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    child = os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet)
    _, status, usage = os.wait4(child, 0)
    seconds = time.perf_counter() - started
    if status:
        raise InputError(f"this failed: {' '.join(command)}")
    questions = sum(Version.open("latest", artifacts).manifest["counts"]["questions"].values())
    return Cost(seconds, gibibytes(usage.ru_maxrss), questions)


def apart(work: Callable[..., None], *arguments: object) -> None:
    """In another process, since a child's peak memory is never reported below its parent's."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(work, *arguments).result()


def multiply(data: Path, folder: Path, times: int) -> None:
    """Write copies of DROP and BREAK that differ in ids and text, so none counts as a repeat."""
    (folder / "drop").mkdir(parents=True)
    for split in ("train", "dev"):
        copies = {
            f"{copy}{passage_id}": {
                "passage": f"{entry['passage']} {'z' * (copy + 1)}",
                "qa_pairs": [
                    qa | {"query_id": f"{qa['query_id']}-{copy}"} for qa in entry["qa_pairs"]
                ],
            }
            for file in DROP.find(data, split)
            for passage_id, entry in parse_json(file.read(), file).items()
            for copy in range(times)
        }
        (folder / "drop" / DROP.file.format(split)).write_text(json.dumps(copies))
    steps, _ = read_decompositions([*BREAK.find(data, "train"), *BREAK.find(data, "dev")])
    path = folder / "break" / BREAK.file.format("train")
    path.parent.mkdir(parents=True)
    with path.open("w", encoding="utf-8", newline="") as out:
        rows = [
            (f"DROP_train_{n}{key}-{n}", text) for key, text in steps.items() for n in range(times)
        ]
        csv.writer(out).writerows([("question_id", "decomposition"), *rows])


def benchmark(args: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        cold = build(args.data, scratch / "one")
        reruns = [
            build(args.data, scratch / "one", "--FoundPairs-threshold", t) for t in THRESHOLDS
        ]
        rerun = reruns[0]._replace(seconds=median(cost.seconds for cost in reruns))
        costs = {"cold": cold, "threshold change": rerun}
        ratios = {"cold over threshold change": cold.seconds / rerun.seconds}
        if args.times > 1:
            apart(multiply, args.data, scratch / "data", args.times)
            large = costs[f"cold, {args.times} times"] = build(scratch / "data", scratch / "many")
            ratios[f"time for {args.times} times the passages"] = large.seconds / cold.seconds
    if args.json:
        measured = {name: cost._asdict() for name, cost in costs.items()}
        print(json.dumps({"hardware": describe_hardware(), **measured, "ratios": ratios}, indent=2))
        return
    rows = [[name, *cost] for name, cost in costs.items()]
    print(
        describe_hardware(),
        format_table(["command", "seconds", "peak GiB", "questions"], rows),
        sep="\n\n",
    )
    print("\n" + format_table(["ratio", "value"], ratios.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=SAMPLE, help="a folder of official files")
    parser.add_argument(
        "--times", type=int, default=10, help="copies for the scaling run; 1 skips it"
    )
    parser.add_argument("--json", action="store_true", help="print JSON alone")
    parser.set_defaults(action=benchmark)
    sys.exit(run_command(parser.parse_args()))
