"""The paper's compositional splits and its min/max/count subset, cut from a version's rows.

Cutting the finished rows, and not a stage's input, covers every source of questions and partners.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from model.core.errors import InputError
from model.core.language import Node, parse
from model.core.tables import DROP_ORIGIN, TEST, TRAIN, Pair, Passage, Question, to_rows, to_table
from model.core.text import passage_identity, tidy
from pipeline.refused import Tables, only_of

WHOLE = "none"
MIN_MAX_COUNT = "min-max-count"

_ARITHMETIC = ("num-add", "num-diff", "num-sum")
_EVENTS = r"(?:find|filter\(find\))"
_EXTREME = rf"find-(?:max|min)-num\({_EVENTS}\)"
_FAMILIES_1_TO_6 = re.compile(
    rf"count\({_EVENTS}\)|find-num\({_EXTREME}\)|spans\(project\({_EXTREME}\)\)"
)


def has_complex_arithmetic(program: Node) -> bool:
    """A sum or difference with an operand that is neither find-num(find) nor a constant."""
    return any(
        operand.children and operand.shape != "find-num(find)"
        for node in program.post_order()
        if node.module in _ARITHMETIC
        for operand in node.children
    )


def has_filter_argmax(program: Node) -> bool:
    """A maximum or minimum taken directly over a filter."""
    return any(
        node.module.endswith(("-max-num", "-min-num"))
        and node.children[0].module.startswith("filter")
        for node in program.post_order()
    )


HELD_OUT: dict[str, Callable[[Node], bool]] = {
    "complex-arithmetic": has_complex_arithmetic,
    "filter-argmax": has_filter_argmax,
}
SUBSETS = (WHOLE, *HELD_OUT, MIN_MAX_COUNT)


def pooled(questions: Iterable[Question]) -> list[Question]:
    """The test questions that may join training in a compositional split, as training ones."""
    return [replace(q, split=TRAIN) for q in questions if q.split == TEST and q.paper_set]


def cut_tables(name: str, tables: Tables) -> tuple[Tables, dict[str, int]]:
    """The subset's tables, and its passage overlap."""
    passages = to_rows(Passage, tables["passages"])
    identities = {row.passage_id: passage_identity(row.passage) for row in passages}
    questions, pairs = to_rows(Question, tables["questions"]), to_rows(Pair, tables["pairs"])
    questions, pairs = cut(name, questions, pairs, identities)
    tables = tables | {"questions": to_table(Question, questions), "pairs": to_table(Pair, pairs)}
    scored = [question for question in questions if question.split != TRAIN]
    tables = only_of(questions, tables, ("passages",), "passage_id")
    tables = only_of(questions, tables, ("marks", "refused"))
    tables = only_of(scored, tables, ("probes", "annotations"))
    return tables, passage_overlap(questions, identities)


def cut(
    name: str, questions: list[Question], pairs: list[Pair], identities: dict[str, str]
) -> tuple[list[Question], list[Pair]]:
    """The subset's questions, and the pairs whose two sides both remain in training."""
    sources = {pair.source for pair in pairs}
    if name == MIN_MAX_COUNT:
        kept = [q for q in questions if q.origin in sources or _is_min_max_count(q)]
    else:
        kept = _compositional(questions, HELD_OUT[name], identities)
    if not any(q.origin == DROP_ORIGIN and (q.split == TEST or name not in HELD_OUT) for q in kept):
        raise InputError(f"[PairingDataset] subset: no question has the programs of '{name}'")
    training = {question.question_id for question in kept if question.split == TRAIN}
    pairs = [pair for pair in pairs if {pair.question_id, pair.partner_id} <= training]
    tied = {key for pair in pairs for key in (pair.question_id, pair.partner_id)}
    return [q for q in kept if q.origin not in sources or q.question_id in tied], pairs


def passage_overlap(questions: Iterable[Question], identities: dict[str, str]) -> dict[str, int]:
    """How much of the test split lies on passages that are trained on."""
    asked = [(q.split, identities[q.passage_id]) for q in questions]
    trained = {passage for split, passage in asked if split == TRAIN}
    tested = [passage for split, passage in asked if split == TEST]
    return {
        "test_passages": len(set(tested)),
        "test_passages_in_training": len(trained.intersection(tested)),
        "test_questions_on_training_passages": sum(passage in trained for passage in tested),
    }


def _is_min_max_count(question: Question) -> bool:
    return bool(question.program and _FAMILIES_1_TO_6.fullmatch(parse(question.program).shape))


def _compositional(
    questions: list[Question], held_out: Callable[[Node], bool], identities: dict[str, str]
) -> list[Question]:
    """The paper set's held-out programs are the test split, and the rest of it is trained on.

    Any other question goes if its program is held out, or if it has none and so might be.
    """
    kept = []
    for question in questions:
        if not question.program:
            continue
        pools = question.paper_set and question.origin == DROP_ORIGIN
        if held_out(parse(question.program)):
            kept += [replace(question, split=TEST)] if pools else []
        else:
            kept += pooled([question]) if question.split == TEST else [question]

    def wording(question: Question) -> tuple[str, str]:
        return identities[question.passage_id], tidy(question.question).lower()

    # A copy of a test question must not be trained on under another program.
    tested = {wording(question) for question in kept if question.split == TEST}
    return [q for q in kept if q.split == TEST or wording(q) not in tested]
