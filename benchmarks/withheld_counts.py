"""Whether ties teach a withheld skill on real text: counting touchdowns.

Networks learn longests, shortests and counts of field goals on the training split's football
passages, from real and practice questions without their marks. No test passage is read.
"""

import argparse
import re
import sys
from collections import Counter, defaultdict
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.ties import record, with_wrong_ties
from model.core.commands import run_command
from model.core.files import write_json
from model.core.language import parse
from model.core.metric import score
from model.core.tables import DROP_ORIGIN, PRACTICE_ORIGIN, TEST, TRAIN, VALIDATION, Question
from model.core.versions import Version
from model.evaluation.predict import Predictor
from paired_nmn.demo.study import ROWS, build_version, train
from pipeline.pairs.prompts import is_football

TOUCHDOWNS, FIELD_GOALS, EXTREMES = "touchdowns", "field_goals", "extremes"
SETTINGS = {"epochs": 2, "frozen_share": 0.5, "learning_rate": 3e-4}


def skill(question: Question) -> str | None:
    shape = parse(question.program).shape if question.program else ""
    if shape.startswith(("find-num(find-max-num", "find-num(find-min-num")):
        return EXTREMES
    if not shape.startswith("count(") or "project" in shape:
        return None
    if re.search(r"touch ?down|\btds?\b", question.question, re.IGNORECASE):
        return TOUCHDOWNS
    return FIELD_GOALS if re.search(r"field ?goal", question.question, re.IGNORECASE) else None


def divide(source: Version) -> tuple[list[Question], dict[str, list[Question]]]:
    """The questions to train on, and the real ones to score, by column."""
    passages, taught, scored = source.passages(), [], defaultdict(list)
    for question in source.questions():
        asked = question.origin in (DROP_ORIGIN, PRACTICE_ORIGIN) and not question.repeat_of
        if not (asked and question.split != TEST and is_football(passages[question.passage_id])):
            continue
        kind = skill(question)
        if kind in (FIELD_GOALS, EXTREMES) and question.split == TRAIN:
            taught.append(question)
        elif kind and question.origin == DROP_ORIGIN:
            scored[kind].append(question)
            if kind == TOUCHDOWNS and question.split == VALIDATION:
                scored[f"{kind}_validation"].append(question)
    return taught, dict(sorted(scored.items()))


def build(source: Version, taught: list[Question], folder: Path) -> Version:
    """Through Luigi, as a user's own questions, so that the practice ones get partners too."""
    passages = source.passages()
    document: dict[str, Any] = {}
    for q in taught:
        entry = document.setdefault(q.passage_id, {"passage": passages[q.passage_id]})
        asked = {"query_id": q.question_id, "question": q.question, "program": q.program}
        entry.setdefault("qa_pairs", []).append(asked | {"answer": asdict(q.answer)})
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / "train.json", document)
    return build_version(folder, validation_fraction=0)


def benchmark(args: argparse.Namespace) -> None:
    source = Version.open(args.artifact, args.artifacts)
    taught, scored = divide(source)
    version = build(source, taught, args.folder)
    changes = dict(assignment.split("=") for assignment in args.set)

    def commonest_answer() -> dict[str, float]:
        commonest = {
            k: Counter(q.answer.strings for q in qs).most_common(1) for k, qs in scored.items()
        }
        return {k: round(100 * commonest[k][0][1] / len(qs), 2) for k, qs in scored.items()}

    def measure(row: str, seed: int) -> dict[str, float]:
        data = with_wrong_ties(version, 0.2, seed) if row == "wrong" else version
        settings = SETTINGS | changes | ROWS.get(row, {}) | {"seed": seed}
        run = train(args.folder / "-".join([row, str(seed), *args.set]), data, settings)
        predictor = Predictor(run.network("cpu"), source.passages())
        return {name: score(qs, predictor.answers(qs)).em for name, qs in scored.items()}

    blank = {"settings": "", "seed": ""}
    record(args.out, {"row": "questions"} | blank, lambda: {k: len(v) for k, v in scored.items()})
    record(args.out, {"row": "commonest answer"} | blank, commonest_answer)
    for seed in args.seeds:
        for row in args.rows:
            key = {"row": row, "settings": " ".join(args.set), "seed": seed}
            record(args.out, key, partial(measure, row, seed))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--artifact", default="latest", help="a version with practice questions")
    parser.add_argument("--artifacts", default="artifacts", help="where ids and tags are found")
    parser.add_argument("--folder", type=Path, default=Path("runs/withheld-counts"))
    parser.add_argument("--out", type=Path, default=Path("results/withheld-counts.csv"))
    parser.add_argument(
        "--rows",
        nargs="+",
        choices=[*ROWS, "wrong"],
        default=[*ROWS, "wrong"],
        help="wrong is tied, with a fifth of the ties made wrong",
    )
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")
    parser.set_defaults(action=benchmark)
    sys.exit(run_command(parser.parse_args()))
