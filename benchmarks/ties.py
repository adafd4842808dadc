"""What the benchmarks of ties share: making some ties wrong, and a result file that resumes."""

import csv
import random
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from model.core.tables import Pair, to_table
from model.core.text import content_stems
from model.core.versions import Version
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
