"""Whole builds of found and template pairs: cold, after a threshold change, and on more data."""

import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.costs import cost, write_copies
from benchmarks.frame import Benchmark, Figures
from model.core.versions import LATEST, Version
from paired_nmn.building import build_version
from pipeline.sources.catalog import SAMPLE

THRESHOLDS = (0.65, 0.7, 0.75, 0.8, 0.85)


def build(data: Path, artifacts: Path, **settings: float) -> Figures:
    common = {"data": data, "artifacts": artifacts, "sources": "found,template"}
    spent = cost(partial(build_version, common, settings))
    counts = Version.open(LATEST, artifacts).manifest["counts"]
    return spent | {"questions": sum(counts["questions"].values())}


def measure(args: Namespace) -> Figures:
    with TemporaryDirectory() as name:
        once, many, copies = (Path(name, part) for part in ("once", "many", "copies"))
        cold = build(args.data, once)
        reruns = [build(args.data, once, FoundPairs_threshold=cut) for cut in THRESHOLDS]
        median = sorted(reruns, key=lambda rerun: rerun["seconds"])[len(reruns) // 2]
        figures = {"cold": cold, "threshold change": median}
        if args.times > 1:
            write_copies(args.data, copies, args.times)
            figures[f"cold, {args.times} times"] = build(copies, many)
    return figures | {"cold over threshold change": cold["seconds"] / median["seconds"]}


COMMAND = Benchmark(__doc__, measure)
COMMAND.add_argument("--data", type=Path, default=SAMPLE, help="a folder of official files")
COMMAND.add_argument("--times", type=int, default=10, help="copies of the data; 1 skips them")

if __name__ == "__main__":
    sys.exit(COMMAND.main())
