"""Which steps of a program consult the reader, and what they ask it."""

from typing import NamedTuple

from model.core.language import Node
from model.core.pretrained.reader import ANSWER_TOKENS
from model.core.text import STOP_WORDS, words
from model.encoding.hints import Query

FIGURE_LOOKUPS = ("find-num(find)", "find-date(find)")
_OPENINGS = {
    "find-num": "How many",
    "num-compare": "How many",
    "date-compare": "When was",
    "time-diff": "When was",
    "month-diff": "When was",
    "day-diff": "When was",
}


class Asking(NamedTuple):
    """How a network uses the reader."""

    lookup_characters: int = 900
    operand_characters: int = 400
    lookup_tokens: int = ANSWER_TOKENS
    in_context: bool = False  # whether an option is asked for with what the options are compared in
    keeps_spans: bool = False  # whether a look-up's answer has the edges that the reader gave it


def queries(program: Node, question: str, operands: bool, asking: Asking) -> dict[int, Query]:
    """By post-order index. A look-up asks the whole question, and an operand its own argument."""
    nodes = list(program.post_order())
    whole = Query(question, asking.lookup_characters, asking.lookup_tokens)
    if program.shape in (*FIGURE_LOOKUPS, "spans(find)"):
        return {0: whole}
    if program.shape.startswith("spans(project("):
        return {len(nodes) - 2: whole} | ({0: whole} if len(nodes) == 3 else {})
    compares = asking.in_context and program.shape.startswith("spans(num-compare")
    context = _other_words(program, question) if compares else []
    return {
        at: Query(f"{' '.join([opening, *context, node.argument])}?", asking.operand_characters)
        for at, node in (program.finds() if operands else ())
        for parent in nodes
        if node.argument and any(child is node for child in parent.children)
        if (opening := _OPENINGS.get(parent.module.removesuffix("-lt").removesuffix("-gt")))
    }


def _other_words(program: Node, question: str) -> list[str]:
    taken = STOP_WORDS.union(w.text for _, node in program.finds() for w in words(node.argument))
    return [question[w.start : w.end] for w in words(question) if w.text not in taken]
