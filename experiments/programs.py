"""The paper's program rules beside ours: how many questions get a program that can answer them."""

import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path

from experiments.command import Figures, Study
from model.core.tables import SPLITS, TRAIN
from pipeline.programs.assign import RULE_SETS, assign_programs
from pipeline.programs.support import OVERALL, answerable_shares, check_answers
from pipeline.sources.catalog import BREAK, DROP
from pipeline.sources.qdmr import read_decompositions
from pipeline.sources.questions import read_corpus
from pipeline.splits import split_by_passage
from pipeline.tasks.questions import Splits


def measure(args: Namespace) -> Figures:
    data = args.data
    files = {
        split: DROP.find(data, split) or [DROP.published(data, split)] for split in ("train", "dev")
    }
    corpus = read_corpus(files["train"], files["dev"])
    decompositions, _ = read_decompositions(BREAK.find(data, "train") + BREAK.find(data, "dev"))
    cut = Splits()
    asked = split_by_passage(corpus.passages, corpus.questions, cut.validation_fraction, cut.seed)
    sizes, result = Counter(question.split for question in asked), {}
    for rules in RULE_SETS:
        questions = assign_programs(corpus.passages, asked, decompositions, rules)
        covered = Counter(question.split for question in questions if question.program)
        training = [q for q in questions if q.split == TRAIN and not q.repeat_of]
        by_rule = Counter(q.program_rule for q in training if q.program)
        reasons = Counter(q.reject_reason for q in training if not q.program)
        result[rules] = {
            "coverage": {s: round(100 * covered[s] / sizes[s], 1) for s in SPLITS if sizes[s]},
            "answerable": answerable_shares(check_answers(corpus.passages, questions)),
            "questions": {OVERALL: by_rule.total(), **dict(by_rule.most_common())},
            "reject_reasons": dict(reasons.most_common()),
        }
    return result


COMMAND = Study("programs", __doc__, measure)
COMMAND.add_argument("data", type=Path, help="a folder with drop/ and break/")

if __name__ == "__main__":
    sys.exit(COMMAND.main())
