"""Each stage's time and peak memory, and training's, on ten times a data set against once.

Every step is a process of its own, and its cost is stored as soon as it ends, so the same command
continues after an interruption. A step that was interrupted starts again, to be timed whole.
"""

import json
import shlex
import subprocess
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.costs import cost, write_copies
from benchmarks.frame import Benchmark, Figures
from experiments.ledger import Ledger, Line
from model.core.errors import InputError
from model.core.files import digest
from model.core.versions import Version
from paired_nmn.building import build_version
from pipeline.sources.catalog import DROP, SAMPLE
from pipeline.store.outputs import discard

SOURCES = ("found", "template", "generated")
UPDATES = 200


def python(*words: object) -> bytes:
    command = [sys.executable, "-m", *map(str, words)]
    done = subprocess.run(command, stdout=subprocess.PIPE)
    if done.returncode:
        raise InputError(f"this failed: {shlex.join(command)}")
    return done.stdout


def step_costs(args: Namespace, sources: list[str], share: float, times: int, train: bool) -> Line:
    """By step, on so many copies of a share of the passages."""
    data = args.work / f"data-{digest(str(args.data.resolve()))[:8]}-{share:g}-x{times}"
    if not data.exists():
        write_copies(args.data, data, times, share)
    artifacts, ledger = args.work / "artifacts", Ledger(args.work / "costs.csv", ["key"], ["key"])
    settings = {"paths-data": data, "paths-artifacts": artifacts, **args.flags}
    settings["PairingDataset-sources"] = ",".join(sources) or "none"
    flags, costs = [f"--{key}={value}" for key, value in settings.items()], {}

    def time(step: str, recipe: str, work: Callable[[], object]) -> None:
        def afresh() -> Line:
            for leftover in artifacts.glob(f"stages/{step}/{recipe}*"):
                discard(leftover)
            return cost(work)

        costs[step] = ledger.once([f"{step}/{recipe}"], afresh)

    stages = json.loads(python("pipeline", "status", "--json", *flags))
    for row in stages:
        luigi = ["luigi", "--module", "pipeline", row["stage"], *flags]
        time(row["stage"], row["fingerprint"], partial(python, *luigi))
    if train:
        build = partial(build_version, None, settings)
        time("PairingDataset", digest([row["fingerprint"] for row in stages])[:16], build)
        version = Version.open(build())
        words = ["--artifact", version.path, "--out", args.work / "run", "--max-steps", UPDATES]
        time("training", version.id, partial(python, "model", "train", "--overwrite", *words))
    return costs


def measure(args: Namespace) -> Figures:
    if not 0 < args.part <= 1 or args.times < 2:
        raise InputError("expected --part above 0 and up to 1, and --times from 2")
    if not DROP.find(args.data, "train"):
        raise InputError(f"{args.data}: has no {DROP.folder}/{DROP.file.format('train')}")
    slow = args.slow.split(",")
    quick = [source for source in SOURCES if source not in slow]
    figures: Figures = {}
    for sources, share, train in ((quick, 1, True), (slow, args.part, False)):
        small, large = (step_costs(args, sources, share, n, train) for n in (1, args.times))
        for step in small:
            costs = {"share": share, "small": small[step], "large": large[step]}
            ratio = large[step]["seconds"] / small[step]["seconds"]
            figures.setdefault(step, costs | {"ratio": ratio})
    return figures


COMMAND = Benchmark(__doc__, measure)
COMMAND.add_argument("--data", type=Path, default=SAMPLE, help="a folder of official files")
COMMAND.add_argument("--work", type=Path, default="runs/scale", help="keeps data and costs")
COMMAND.add_argument("--times", type=int, default=10, help="copies of the data")
COMMAND.add_argument("--slow", default="generated", help="pair sources to time on a part")
COMMAND.add_argument("--part", type=float, default=0.1, help="that part, as a share")
COMMAND.add_build_settings()

if __name__ == "__main__":
    sys.exit(COMMAND.main())
