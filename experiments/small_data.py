"""What a hundred questions give: the starter alone, fine-tuned on them, and a run from scratch.

Each seed draws its questions from the version's validation passages, which the starter has not
trained on. All are scored on the test split or, with --trial, on the other validation passages.
"""

import random
import sys
from argparse import Namespace
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import paired_nmn
from experiments.command import Figures, Study
from model.core.files import write_json
from model.core.metric import score
from model.core.tables import TEST, VALIDATION, Question
from model.core.versions import Version
from model.evaluation.overlap import scored_questions
from model.evaluation.predict import Predictor
from model.runs import STARTER, Run

MOST_ON_A_PASSAGE = 5
FROM_SCRATCH: dict[str, Any] = {"epochs": 10, "patience": 10, "batch_questions": 8}


def draw(questions: list[Question], size: int, seed: int) -> list[Question]:
    by_passage: dict[str, list[Question]] = defaultdict(list)
    for question in random.Random(seed).sample(questions, len(questions)):
        own = by_passage[question.passage_id]  # a passage takes its turn even from a repeat
        if not question.repeat_of:
            own.append(question)
    return [q for own in by_passage.values() for q in own[:MOST_ON_A_PASSAGE]][:size]


def write_questions(path: Path, questions: list[Question], passages: dict[str, str]) -> None:
    document: Figures = {
        q.passage_id: {"passage": passages[q.passage_id], "qa_pairs": []} for q in questions
    }
    for q in questions:
        asked = {"question": q.question, "answer": asdict(q.answer)}
        document[q.passage_id]["qa_pairs"].append(asked)
    write_json(path, document)


def f1_of(run: paired_nmn.Answerer, questions: list[Question], passages: dict[str, str]) -> float:
    predictor = Predictor(run.network, passages)
    predictor.expect(questions)
    return score(questions, predictor.answers(questions)).f1


def measure(args: Namespace) -> Figures:
    version, starter = Version.open(args.artifact, args.artifacts), Run.open(STARTER)
    pool, _ = scored_questions([starter], version, VALIDATION)
    drawn = [draw(pool, args.questions, seed) for seed in range(args.seeds)]
    used, passages = {q.passage_id for some in drawn for q in some}, version.passages()
    others = [question for question in pool if question.passage_id not in used]
    scored = others if args.trial else scored_questions([starter], version, TEST)[0]
    rows = {"fine-tuned": {"init": STARTER, **dict(args.set)}, "from scratch": FROM_SCRATCH}
    f1 = {STARTER: [f1_of(paired_nmn.load_run(STARTER, args.device), scored, passages)]}
    for seed, questions in enumerate(drawn):
        with TemporaryDirectory() as name:
            write_questions(file := Path(name, "questions.json"), questions, passages)
            own = paired_nmn.build(train=file, sources="template", artifacts=Path(name, "built"))
            for row, settings in rows.items():
                out = Path(name, row)
                run = paired_nmn.train(own, out, seed=seed, device=args.device, **settings)
                f1.setdefault(row, []).append(f1_of(run, scored, passages))
    means = {row: round(fmean(scores), 1) for row, scores in f1.items()}
    return {"trained on": args.questions, "scored": len(scored), "f1": f1, "mean f1": means}


COMMAND = Study("small_data", __doc__, measure)
COMMAND.add_version()
COMMAND.add_training_settings()
COMMAND.add_argument("--questions", type=int, default=100, help="how many to train on")
COMMAND.add_argument("--seeds", type=int, default=3, help="each has its own questions")
COMMAND.add_argument("--trial", action="store_true", help="leave the test split alone")

if __name__ == "__main__":
    sys.exit(COMMAND.main())
