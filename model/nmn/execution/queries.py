"""Which steps of a program consult the reader, and what they ask it."""

from typing import NamedTuple

from model.core.language import Node

LOOKUP_CHARACTERS = 900  # of the passage that the reader is shown
OPERAND_CHARACTERS = 400
_OPENINGS = {
    "find-num": "How many",
    "num-compare": "How many",
    "date-compare": "When was",
    "time-diff": "When was",
    "month-diff": "When was",
    "day-diff": "When was",
}


class Query(NamedTuple):
    text: str
    characters: int


def queries(program: Node, question: str, operands: bool) -> dict[int, Query]:
    """By post-order index. A look-up asks the whole question, and an operand its own argument."""
    nodes, whole = list(program.post_order()), Query(question, LOOKUP_CHARACTERS)
    if program.shape in ("find-num(find)", "find-date(find)", "spans(find)"):
        return {0: whole}
    if program.shape.startswith("spans(project("):
        return {len(nodes) - 2: whole} | ({0: whole} if len(nodes) == 3 else {})
    return {
        at: Query(f"{opening} {node.argument}?", OPERAND_CHARACTERS)
        for at, node in (program.finds() if operands else ())
        for parent in nodes
        if node.argument and any(child is node for child in parent.children)
        if (opening := _OPENINGS.get(parent.module.removesuffix("-lt").removesuffix("-gt")))
    }
