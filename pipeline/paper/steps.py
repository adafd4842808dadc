"""From a high-level QDMR's steps to a draft tree, which the rewrites turn into a program."""

import re

from model.core.language import REFERENCE, Node, call, find
from model.core.limits import MAX_PROGRAM_DEPTH, MAX_PROGRAM_NODES
from model.core.text import tidy, words
from pipeline.english.rejected import Rejected
from pipeline.paper.context import has

_CITATION = re.compile(r"#([0-9]{1,6})")
# `sum` and `average` are not modules: a draft that keeps them is rejected.
_AGGREGATES = {
    "number of": "count",
    "highest|largest|longest|last|max|maximum": "find-max-num",
    "lowest|smallest|shortest|first|min|minimum": "find-min-num",
    "sum|total": "sum",
    "average": "average",
}
_DIRECTIONS = {
    "gt": "max|maximum|highest|largest|most|longest|biggest|more|last|longer|higher|larger",
    "lt": "min|minimum|lowest|smallest|least|shortest|less|first|shorter|lower|fewer|smaller",
}
# Checked on steps that cite another.
_UNSUPPORTED = {
    "group_step": r"\bfor each\b",
    "boolean_step": r"^if\b|\bis (?:true|false) of\b",
    "where_step": r"\bwhere\b",
    "discard_step": r"\bbesides\b",
    "sort_step": r"\b(?:sorted|ordered) by\b",
    "intersection_step": r"\bboth\b",
    "union_step": r"^#[0-9]+ ?(?:,|and|or) ?#",
    "product_or_quotient": r"^(?:the )?(?:multiplication|product|division|quotient)\b",
}


def split_steps(decomposition: str) -> list[str]:
    steps = (tidy(step) for step in decomposition.rstrip("; ").split(";"))
    return [re.sub(r"^return\b ?", "", step, flags=re.IGNORECASE) for step in steps]


def draft(steps: list[str]) -> Node:
    """Expand the last step's references."""
    expanded = 0

    def expand(number: int, depth: int) -> Node:
        nonlocal expanded
        expanded += 1
        # Halved: the rewrites may put a module above each step.
        if depth > MAX_PROGRAM_DEPTH // 2 or expanded > MAX_PROGRAM_NODES // 4:
            raise Rejected("too_large")
        step = steps[number - 1]
        cited = [int(citation) for citation in _CITATION.findall(step)]
        if not words(step) or not all(1 <= other < number for other in cited):
            raise Rejected("bad_reference" if cited else "empty_step")
        return _node(step, [expand(other, depth + 1) for other in cited])

    return expand(len(steps), 1)


def _node(step: str, inputs: list[Node]) -> Node:
    lower = step.lower()
    if lower.startswith("if "):
        raise Rejected("boolean_step")
    if not inputs:
        return find(step)
    for reason, pattern in _UNSUPPORTED.items():
        if re.search(pattern, lower):
            raise Rejected(reason)
    if len(inputs) == 1:
        if citation := _CITATION.match(step):
            return call("filter", *inputs, argument=step[citation.end() :].strip())
        for cues, module in _AGGREGATES.items():
            if re.search(rf"\b(?:{cues})(?: of)? #[0-9]", lower):
                return call(module, *inputs)
        return call("project", *inputs, argument=_CITATION.sub(REFERENCE, step))
    if len(inputs) > 2:
        raise Rejected("three_or_more_operands")
    if operation := re.match(r"(?:the )?(sum|difference)\b", lower):
        return call("num-add" if operation[1] == "sum" else "num-diff", *map(_as_number, inputs))
    if not lower.startswith("which"):
        raise Rejected("unknown_step")
    for direction, cues in _DIRECTIONS.items():
        if has(cues, step):
            return call(f"num-compare-{direction}", *inputs)
    raise Rejected("no_direction")


def _as_number(node: Node) -> Node:
    attends = node.module in ("find", "project", "find-min-num", "find-max-num")
    return call("find-num", node) if attends else node
