"""A run beside its reader alone and a small language model, on files of questions.

Each system gets the same sample of a file. A question without an answer counts as unanswerable.
"""

import os
import random
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from experiments.command import Command
from experiments.ledger import Ledger, Line
from model.core.errors import InputError
from model.core.files import read_bytes
from model.core.input.layouts import parse_questions
from model.core.metric import Strings, is_declined, percent, score, score_one
from model.core.pretrained.hub import load, load_whole
from model.core.pretrained.reader import DEFAULT_READER, SpanReader
from model.core.tables import Question
from model.evaluation.calibration import confidence_scores
from model.evaluation.predict import Predictor
from model.runs import Run

PROMPT = "Read this and answer the question.\n\n{passage}\n\nQuestion: {question}"
READ_CHARACTERS = 2000  # about as many as the reader's window holds

Answers = list[tuple[Strings, float | None]]  # each with its confidence
System = Callable[[list[Question], Mapping[str, str]], Answers]


def run_system(name: str) -> System:
    network = Run.open(name).network("cpu")
    return lambda asked, passages: [
        (each.answer, each.confidence) for each in Predictor(network, passages).predict(asked)
    ]


def reader_system(name: str) -> System:
    """It declines where it prefers "no answer" to its best span."""
    reader = SpanReader(name, "cpu", "fp32")

    def answer(question: str, passage: str) -> Strings:
        best = reader.read(question, passage, READ_CHARACTERS, longest=40)[:1]
        return [passage[guess.start : guess.end] for guess in best if guess.lead > 0]

    return partial(_one_by_one, answer)


def writer_system(name: str) -> System:
    tokenizer, model = load(AutoTokenizer, name), load_whole(AutoModelForSeq2SeqLM, name)

    def answer(question: str, passage: str) -> Strings:
        prompt = PROMPT.format(passage=passage, question=question)
        written = model.generate(tokenizer.encode(prompt, return_tensors="pt"), max_new_tokens=40)
        return tokenizer.batch_decode(written, skip_special_tokens=True)

    return partial(_one_by_one, answer)


def _one_by_one(
    answer: Callable[[str, str], Strings], asked: list[Question], passages: Mapping[str, str]
) -> Answers:
    return [(answer(q.question, passages[q.passage_id]), None) for q in asked]


SYSTEMS = {"run": run_system, "reader": reader_system, "writer": writer_system}


def scores(file: Path, most: int, start: Callable[[], System]) -> Line:
    corpus = parse_questions(read_bytes(file), str(file), file.suffix)
    drawn = random.Random(0).sample(corpus.questions, min(most, len(corpus.questions)))
    asked = [replace(question, unanswerable=not question.answers) for question in drawn]
    with TemporaryDirectory() as empty, patch.dict(os.environ, PAIRED_NMN_CACHE=empty):
        system, started = start(), time.process_time()
        given = system(asked, corpus.passages)
        seconds = time.process_time() - started
    rows = list(zip(asked, given, strict=True))
    answers = {question.question_id: answer for question, (answer, _) in rows}
    judged = [(sure, score_one(q, a)[0]) for q, (a, sure) in rows if sure and not is_declined(a)]
    line = {
        "questions": len(asked),
        "f1": score([q for q in asked if not q.unanswerable], answers).f1,
        "questions_a_second": round(len(asked) / seconds, 2),
    }
    for column, lacking in ("answerable_declined", False), ("unanswerable_declined", True):
        if declined := [is_declined(a) for q, (a, _) in rows if q.unanswerable == lacking]:
            line[column] = percent(declined)
    return line | (confidence_scores(*zip(*judged, strict=True)) if judged else {})


def measure(args: Namespace) -> None:
    ledger = Ledger(args.out, ("file", "system"), ("file", "system"))
    if len({file.name for file in args.files}) < len(args.files):
        raise InputError(f"{args.out}: its rows are told apart by file name, so rename a file")
    for file in args.files:
        for kind, start in SYSTEMS.items():
            if (name := getattr(args, kind)) != "none":
                scored = partial(scores, file, args.most, partial(start, name))
                print(ledger.once((file.name, name), scored), flush=True)


COMMAND = Command(description=__doc__)
COMMAND.set_defaults(action=measure)
COMMAND.add_argument("files", type=Path, nargs="+", help="as `predict` reads them")
COMMAND.add_argument("--run", default="starter", help="a run's folder, or none")
COMMAND.add_argument("--reader", default=DEFAULT_READER, help="an extractive model, or none")
COMMAND.add_argument("--writer", default="google/flan-t5-base", help="a T5 or BART, or none")
COMMAND.add_argument("--most", type=int, default=1000, help="questions of each file")
COMMAND.add_argument("--out", type=Path, required=True, help="a CSV file; its rows are skipped")

if __name__ == "__main__":
    sys.exit(COMMAND.main())
