"""What a pair source adds, in short runs on the kind of question that it is meant for.

Each source is compared with no partners, with templates, and with its own partners untied. All
rows take the same updates. No test passage is read.
"""

import argparse
import sys
from collections import Counter
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks.ties import record
from model.core.commands import run_command
from model.core.metric import score
from model.core.tables import DROP_ORIGIN, TEST, TRAIN, VALIDATION, Question, to_table
from model.core.versions import Version
from model.evaluation.predict import Predictor
from paired_nmn.demo.study import train
from pipeline.pairs.generation.prompts import is_football
from pipeline.store.publish import publish

SHORT = {
    "frozen_share": 0.5,
    "learning_rate": 3e-4,
    "epochs": 2,
    "batch_questions": 16,
    "reader": "none",
}
BUSY = 5  # real questions on a passage, with which shared encoding pays
SOURCES = {"differences": "checked", "football": "practised"}  # by study
ROWS: dict[str, dict[str, Any]] = {
    "none": {"pairs": "none"},
    "template": {"pairs": "template"},
    "untied": {"pair_weight": 0},
    "tied": {},
}


def chosen(version: Version, study: str) -> list[Question]:
    """The study's real questions, of the training and validation splits."""
    asked = [q for q in version.questions() if q.origin == DROP_ORIGIN and q.split != TEST]
    if study == "differences":
        return [q for q in asked if q.program_rule == "difference"]
    passages, sizes = version.passages(), Counter(q.passage_id for q in asked)
    football = [q for q in asked if q.program and is_football(passages[q.passage_id])]
    return [q for q in football if q.split != TRAIN or sizes[q.passage_id] >= BUSY]


def narrowed(version: Version, real: list[Question]) -> Version:
    """A sister version that has no other real questions."""
    written = [q for q in version.questions() if q.origin != DROP_ORIGIN]
    tables = {name: version.table(name) for name in ("passages", "pairs", "probes", "marks")}
    kept = {question.question_id for question in real}
    pairs = tables["pairs"]
    tables["pairs"] = pairs.filter([key in kept for key in pairs["question_id"].to_pylist()])
    tables["questions"] = to_table(Question, [*real, *written])
    return publish(version.path.parents[1], tables, {"sources": version.manifest["sources"]})


def benchmark(args: argparse.Namespace) -> None:
    source = Version.open(args.artifact, args.artifacts)
    real = chosen(source, args.study)
    version, scored = narrowed(source, real), [q for q in real if q.split == VALIDATION]
    settings = SHORT | {"pairs": f"{SOURCES[args.study]},template"}
    settings |= {"practice": 0} if args.study == "differences" else {"epochs": 1}
    changes = dict(assignment.split("=") for assignment in args.set)

    def trial(row: str, seed: int) -> dict[str, float]:
        folder = args.folder / "-".join([args.study, row, str(seed), *args.set])
        run = train(folder, version, settings | ROWS[row] | changes | {"seed": seed})
        answers = Predictor(run.network("cpu"), version.passages()).answers(scored)
        return {"questions": len(scored), "validation_f1": score(scored, answers).f1}

    for seed, row in product(args.seeds, args.rows):
        key = {"study": args.study, "row": row, "settings": " ".join(args.set), "seed": seed}
        record(args.out, key, partial(trial, row, seed))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=SOURCES)
    parser.add_argument("--artifact", default="latest", help="real data, with the study's source")
    parser.add_argument("--artifacts", default="artifacts", help="where ids and tags are found")
    parser.add_argument("--folder", type=Path, default=Path("runs", "sources"))
    parser.add_argument("--out", type=Path, default=Path("results", "sources.csv"))
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")
    parser.set_defaults(action=benchmark)
    sys.exit(run_command(parser.parse_args()))
