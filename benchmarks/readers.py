"""What each extractive reader yields and costs, on its own. No test passage is read.

Look-ups are the validation questions of the rule `span`. Differences are a random sample of the
training ones that have a partner, and count if the reader's operands give the gold answer.
"""

import random
import sys
import time
from argparse import Namespace

from benchmarks.frame import Benchmark, Figures
from model.core.metric import score
from model.core.pretrained.reader import DEFAULT_READER, SpanReader
from model.core.tables import TRAIN, VALIDATION
from model.core.versions import Version
from model.nmn.execution.queries import LOOKUP_CHARACTERS
from pipeline.pairs import checked
from pipeline.tasks.checked import CheckedAnswers, CheckedPairs

READERS = [
    DEFAULT_READER,
    "deepset/roberta-base-squad2",
    "distilbert/distilbert-base-cased-distilled-squad",
]
DIFFERENCES = 80


def try_reader(version: Version, name: str) -> Figures:
    reader, passages, questions = SpanReader(name), version.passages(), version.questions()
    lookups = [q for q in questions if q.split == VALIDATION and q.program_rule == "span"]
    answers = {
        q.question_id: (passages[q.passage_id][guess.start : guess.end],)
        for q in lookups
        for guess in reader.read(q.question, passages[q.passage_id], LOOKUP_CHARACTERS)[:1]
    }
    templates = checked.operand_partners(version.pairs(), questions)
    differences = [q for q in questions if q.split == TRAIN and q.program_rule == "difference"]
    asked = [q for q in differences if checked.queries(q, templates)]
    asked = random.Random(0).sample(asked, min(DIFFERENCES, len(asked)))
    started, characters = time.process_time(), CheckedAnswers.characters.default
    readings = [
        checked.Reading(q.passage_id, q.question_id, node, *guess)
        for q in asked
        for node, query in checked.queries(q, templates).items()
        for guess in reader.read(query, passages[q.passage_id], characters)
    ]
    seconds, threshold = time.process_time() - started, CheckedPairs.threshold.default
    _, counts = checked.checked_pairs(passages, asked, templates, readings, threshold)
    return {
        "lookups": len(lookups),
        "lookup_f1": score(lookups, answers).f1,
        "differences": len(asked),
        "confirmed": counts["confirmed.difference"],
        "cpu_seconds": round(seconds, 1),
    }


def measure(args: Namespace) -> Figures:
    version = Version.open(args.artifact, args.artifacts)
    return {name: try_reader(version, name) for name in args.readers}


COMMAND = Benchmark(__doc__, measure)
COMMAND.add_version()
COMMAND.add_argument("--readers", nargs="+", default=READERS)

if __name__ == "__main__":
    sys.exit(COMMAND.main())
