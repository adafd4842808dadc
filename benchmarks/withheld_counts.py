"""Whether ties teach a withheld skill on real text: counting touchdowns.

Networks learn longests, shortests and counts of field goals on the training split's football
passages, from real and practice questions without their marks. No test passage is read.
"""

import argparse
import re
import sys
from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

from benchmarks.ties import add_trial_flags, record, run_trials
from model.core.commands import run_command
from model.core.files import write_json
from model.core.language import parse
from model.core.metric import score
from model.core.tables import DROP_ORIGIN, PRACTICE_ORIGIN, TEST, TRAIN, VALIDATION, Question
from model.core.versions import Version
from model.evaluation.predict import Predictor
from model.nmn.network import Network
from paired_nmn.demo.study import build_version
from pipeline.pairs.generation.prompts import is_football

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

    def commonest_answer() -> dict[str, float]:
        commonest = {
            k: Counter(q.answer.strings for q in qs).most_common(1) for k, qs in scored.items()
        }
        return {k: round(100 * commonest[k][0][1] / len(qs), 2) for k, qs in scored.items()}

    def measure(network: Network) -> dict[str, float]:
        predictor = Predictor(network, source.passages())
        return {name: score(qs, predictor.answers(qs)).em for name, qs in scored.items()}

    blank = {"settings": "", "seed": ""}
    record(args.out, {"row": "questions"} | blank, lambda: {k: len(v) for k, v in scored.items()})
    record(args.out, {"row": "commonest answer"} | blank, commonest_answer)
    run_trials(args, version, SETTINGS, measure)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_trial_flags(parser, "withheld-counts")
    parser.set_defaults(action=benchmark)
    sys.exit(run_command(parser.parse_args()))
