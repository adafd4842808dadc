"""Each stage's time and peak memory, and training's, on ten times a data set against once.

Every step is a process of its own, and its cost is stored as soon as it ends, so the same command
continues after an interruption. A step that was interrupted starts again, to be timed whole.
The stages of a pair source named in --slow run on a part of the passages, and ten times that part.
"""

import argparse
import json
import math
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from benchmarks.hardware import describe_hardware, gibibytes
from benchmarks.reruns import apart, multiply
from model.core.errors import InputError
from model.core.files import digest, read_json, temporary_sibling, write_json
from model.core.output.commands import run_command
from model.core.output.terminal import format_table
from pipeline.sources.catalog import DROP, SAMPLE, SQUAD
from pipeline.store.outputs import discard

MOST_GIB = 4
SLACK = 1.1  # on a time in proportion to the data


class Step(NamedTuple):
    name: str
    key: str  # equal keys are equal work
    command: list[str]
    outputs: str = ""  # a pattern for what an interrupted attempt leaves, under the artifacts


def _write_copies(source: Path, folder: Path, share: float, times: int) -> None:
    multiply(source, scratch := temporary_sibling(folder), times)
    for path in (scratch / DROP.folder).iterdir():
        copies = list(read_json(path).items())  # a passage's copies are neighbours
        passages = range(len(copies) // times)
        chosen = set(Random(0).sample(passages, math.ceil(share * len(passages))))
        write_json(path, dict(c for at, c in enumerate(copies) if at // times in chosen))
    (scratch / SQUAD.folder).symlink_to(source / SQUAD.folder)
    scratch.rename(folder)


class Bench:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args, self.work = args, args.work.resolve()
        self.artifacts, self.store = self.work / "artifacts", self.work / "costs.json"
        self.costs = read_json(self.store) if self.store.exists() else {}

    def rows(self, sources: list[str], share: float, train: bool) -> dict[str, dict[str, Any]]:
        small, large = (
            {step.name: self.cost(step) for step in self.steps(self.data(share, n), sources, train)}
            for n in (1, self.args.times)
        )
        return {
            name: {"share": share, "small": small[name], "large": large[name]} for name in small
        }

    def data(self, share: float, times: int) -> Path:
        """So many copies of a share of the passages."""
        source = self.args.data.resolve()
        folder = self.work / f"data-{digest(str(source))[:8]}-{share:g}-x{times}"
        if not folder.exists():
            apart(_write_copies, source, folder, share, times)
        return folder

    def steps(self, data: Path, sources: list[str], train: bool) -> Iterator[Step]:
        flags = [f"--paths-data={data}", f"--paths-artifacts={self.artifacts}"]
        flags += [
            f"--PairingDataset-sources={','.join(sources) or 'none'}",
            *shlex.split(self.args.flags),
        ]
        status = [sys.executable, "-m", "pipeline", "status", "--json", *flags]
        planned = subprocess.run(status, stdout=subprocess.PIPE)
        if planned.returncode:
            raise InputError(f"this failed: {shlex.join(status)}")
        luigi, stages = ["luigi", "--module", "pipeline"], json.loads(planned.stdout)
        for row in stages:
            key = f"{row['stage']}/{row['fingerprint']}"
            yield Step(row["stage"], key, [*luigi, row["stage"], *flags], f"stages/{key}*")
        if not train:
            return
        version = digest([row["fingerprint"] for row in stages])[:16]
        yield Step("PairingDataset", f"version-{version}", [*luigi, "PairingDataset", *flags])
        if self.args.steps:
            words = ["--max-steps", str(self.args.steps), *shlex.split(self.args.train)]
            key = f"training-{digest([version, words])[:16]}"
            if key not in self.costs:  # after an earlier command, `latest` may be another size's
                self.run([*luigi, "PairingDataset", *flags])
            where = ["--artifacts", str(self.artifacts), "--out", str(self.work / key)]
            yield Step("training", key, ["model", "train", *where, "--overwrite", *words])

    def cost(self, step: Step) -> dict[str, float]:
        if step.key not in self.costs:
            print(f"Timing {step.key}", file=sys.stderr)
            for leftover in self.artifacts.glob(step.outputs) if step.outputs else ():
                discard(leftover)
            self.costs[step.key] = self.run(step.command)
            write_json(self.store, self.costs)
        return self.costs[step.key]

    def run(self, words: list[str]) -> dict[str, float]:
        command, log, started = [sys.executable, "-m", *words], self.work / "log", time.monotonic()
        with log.open("w") as file:
            process = subprocess.Popen(command, stdout=file, stderr=file)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = status
        if status:
            raise InputError(f"this failed: {shlex.join(command)}; see {log}")
        return {"seconds": time.monotonic() - started, "peak_gib": gibibytes(usage.ru_maxrss)}


def benchmark(args: argparse.Namespace) -> None:
    if not 0 < args.part <= 1 or args.times < 2 or args.steps < 0:
        raise InputError("expected --part above 0 and up to 1, --times from 2 and --steps from 0")
    if not DROP.find(args.data, "train"):
        raise InputError(f"{args.data}: has no {DROP.folder}/{DROP.file.format('train')}")
    bench, sources = Bench(args), args.sources.split(",")
    slow = [source for source in sources if source in args.slow.split(",")]
    rows = bench.rows([source for source in sources if source not in slow], 1, train=True)
    if slow:
        on_a_part = bench.rows(slow, args.part, train=False)
        rows |= {name: row for name, row in on_a_part.items() if name not in rows}
    for row in rows.values():
        row["ratio"] = row["large"]["seconds"] / row["small"]["seconds"]
        row["ok"] = row["ratio"] <= SLACK * args.times and row["large"]["peak_gib"] < MOST_GIB
    if args.json:
        print(json.dumps({"hardware": describe_hardware(), "times": args.times} | rows, indent=2))
        return
    many = f"x{args.times}"
    header = ["step", "passages", "seconds", "GiB", f"{many} seconds", f"{many} GiB", "ratio", ""]
    lines = [
        [name, f"{row['share']:.0%}", *costs, row["ratio"], "" if row["ok"] else "over the limit"]
        for name, row in rows.items()
        for costs in [(*row["small"].values(), *row["large"].values())]
    ]
    print(describe_hardware(), format_table(header, lines), sep="\n\n")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--data", type=Path, default=SAMPLE, help="a folder of official files")
    parser.add_argument("--work", type=Path, default="runs/scale", help="keeps data and costs")
    parser.add_argument("--times", type=int, default=10, help="copies of the data")
    parser.add_argument("--sources", default="found,template,generated", help="the pair sources")
    parser.add_argument("--slow", default="generated", help="those of them timed on a part")
    parser.add_argument("--part", type=float, default=0.1, help="that part, as a share")
    parser.add_argument("--steps", type=int, default=200, help="updates of training; 0 skips it")
    parser.add_argument("--flags", default="", help="more settings of stages, as one string")
    parser.add_argument("--train", default="", help="more flags for training, as one string")
    parser.add_argument("--json", action="store_true", help="print JSON alone")
    parser.set_defaults(action=benchmark)
    return parser


if __name__ == "__main__":
    sys.exit(run_command(build_parser().parse_args()))
