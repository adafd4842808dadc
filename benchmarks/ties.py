"""What the benchmarks of ties share: wrong ties, the rows, and a result file that resumes."""

import argparse
import csv
import random
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from model.core.tables import Pair, to_table
from model.core.text import content_stems
from model.core.versions import Version
from model.nmn.network import Network
from paired_nmn.demo.study import ROWS, train
from pipeline.store.publish import publish


def with_wrong_ties(version: Version, share: float, seed: int) -> Version:
    """A sister version, with a share of the ties moved to a `find` about something else.

    Each stays on its passage, so one that has nothing else to be tied to stays right.
    """
    rng, pairs = random.Random(seed), version.pairs()
    passage_of = {question.question_id: question.passage_id for question in version.questions()}
    finds = defaultdict(list)
    for pair in pairs:
        if pair.partner_node == 0:
            finds[passage_of[pair.question_id]].append((pair, content_stems(pair.partner_argument)))

    def others(pair: Pair) -> list[Pair]:
        ours = content_stems(pair.argument)
        nearby = finds[passage_of[pair.question_id]]
        return [other for other, theirs in nearby if not (ours <= theirs or theirs <= ours)]

    movable = [at for at, pair in enumerate(pairs) if others(pair)]
    for at in rng.sample(movable, min(round(share * len(pairs)), len(movable))):
        pair, other = pairs[at], rng.choice(others(pairs[at]))
        pairs[at] = replace(
            other, question_id=pair.question_id, node=pair.node, argument=pair.argument
        )
    tables = {Path(file).stem: version.table(Path(file).stem) for file in version.manifest["files"]}
    provenance = {"sources": version.manifest["sources"], "wrong_ties": share}
    return publish(version.path.parents[1], tables | {"pairs": to_table(Pair, pairs)}, provenance)


def record(path: Path, key: Mapping[str, Any], measure: Callable[[], Mapping[str, Any]]) -> None:
    """Add a line to a CSV file, unless it has one that starts with `key`."""
    lines = list(csv.reader(path.read_text().splitlines())) if path.exists() else []
    if any(line[: len(key)] == list(map(str, key.values())) for line in lines):
        return
    row = {**key, **measure()}
    with path.open("a", newline="") as file:
        writer = csv.DictWriter(file, list(row), lineterminator="\n")
        if not file.tell():
            writer.writeheader()
        writer.writerow(row)
    print(row, flush=True)


def add_trial_flags(parser: argparse.ArgumentParser, name: str) -> None:
    parser.add_argument("--artifact", default="latest", help="a version of real data")
    parser.add_argument("--artifacts", default="artifacts", help="where ids and tags are found")
    parser.add_argument("--folder", type=Path, default=Path("runs", name))
    parser.add_argument("--out", type=Path, default=Path("results", f"{name}.csv"))
    rows, meaning = [*ROWS, "wrong"], "wrong is tied, with a fifth of the ties made wrong"
    parser.add_argument("--rows", nargs="+", choices=rows, default=rows, help=meaning)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")


def run_trials(
    args: argparse.Namespace,
    version: Version,
    settings: dict[str, Any],
    measure: Callable[[Network], Mapping[str, float]],
) -> None:
    """Train and record each row and seed that the flags ask for."""
    changes = dict(assignment.split("=") for assignment in args.set)

    def trial(row: str, seed: int) -> Mapping[str, float]:
        data = with_wrong_ties(version, 0.2, seed) if row == "wrong" else version
        own = settings | changes | ROWS.get(row, {}) | {"seed": seed}
        run = train(args.folder / "-".join([row, str(seed), *args.set]), data, own)
        return measure(run.network("cpu"))

    for seed, row in product(args.seeds, args.rows):
        key = {"row": row, "settings": " ".join(args.set), "seed": seed}
        record(args.out, key, partial(trial, row, seed))
