"""Reading a question: its kind, its phrases, and the program that follows from them.

Only the question's words count, and whether its passage tells of a game. Its answer and its letter
case never do.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from inspect import signature

from model.core.language import Node, Type, call, parse
from model.core.text import tidy
from pipeline.english.lexicon import table
from pipeline.english.operands import STEPS, Operand
from pipeline.english.patterns import Slots
from pipeline.english.rejected import Rejected
from pipeline.english.table import Kind, Tables, filled, fitting, kinds, placeholders, tables_for
from pipeline.english.text import Text, tagged
from pipeline.english.wording import WordingError, fits, has, match_any

NO_KIND = "no_known_kind"
KIND_NAMES = (*dict.fromkeys(kind.name for kind in kinds()), NO_KIND)

_STEP = re.compile(r"([\w-]+)\s*\[((?:[^\\\]]|\\.)*)\]")  # a module or a step, and its argument
_OF_TYPE = {Type.ATTENTION: "find", Type.NUMBER: "find-num(find)", Type.COMPOSED: "sum-num(find)"}
_TURNED = {
    "percent-rise": "percent-fall",
    "filter-top-num": "filter-bottom-num",
    "find-max-num": "find-min-num",
    "find-most-frequent": "find-least-frequent",
}


@dataclass(frozen=True)
class Frame:
    """A question as its row reads it."""

    kind: Kind
    slots: Slots
    program: Node
    phrases: dict[str, str]  # for each `find`'s argument, the words that make it a whole phrase


@lru_cache(maxsize=2**10)
def read(question: str, tables: Tables) -> Frame:
    """Raises `Rejected` for a question that gets no program."""
    text = reworded(question)
    for kind, slots in fitting(text, tables):
        for reason, words in kind.refuses.items():
            if has(words, text):
                raise Rejected(reason)
        if not kind.program:
            raise Rejected(kind.name)
        program, operands = build(kind.program, slots)
        phrases = {
            o.argument: filled(kind.partner, slots | {"operand": o.phrase}) for o in operands
        }
        return Frame(kind, slots, program, phrases)
    raise Rejected(NO_KIND)


def by_kind(question: str, passage: str = "") -> tuple[str, Node]:
    frame = read(question, tables_for(question, passage))
    return frame.kind.name, frame.program


def kind_of(question: str, passage: str = "") -> str:
    """Whether or not it gets a program."""
    rows = fitting(reworded(question), tables_for(question, passage))
    return next((kind.name for kind, _ in rows), NO_KIND)


def build(template: str, slots: Slots) -> tuple[Node, list[Operand]]:
    """The program that a template gives with these slots, and the `find`s that its steps made."""
    operands: list[Operand] = []

    def written(step: re.Match[str]) -> str:
        argument = re.sub(r"\\(.)", r"\1", step[2])
        if step[1] not in STEPS:
            return str(call(step[1], argument=filled(argument, slots)))
        node = STEPS[step[1]][0](*(filled(part, slots) for part in argument.split("|")))
        operands.extend(leaf for _, leaf in node.finds() if isinstance(leaf, Operand))
        return str(node)

    return _adapted(parse(_STEP.sub(written, template)), slots.get("cue", "")), operands


def outline(template: str) -> str:
    """A program of the template's types and fixed arguments, by which it can be checked."""

    def written(step: re.Match[str]) -> str:
        if step[1] not in STEPS:
            return step[1] if placeholders(step[2]) else step[0]
        function, kind = STEPS[step[1]]
        try:
            signature(function).bind(*step[2].split("|"))
        except TypeError as error:
            raise WordingError(f"its program: {step[1]}: {error}") from None
        if step[1].startswith("choose") and not re.match(r" *(num|date|count) *\|", step[2]):
            raise WordingError(f"its program: {step[1]} compares by num, date or count")
        return _OF_TYPE[kind]

    return _STEP.sub(written, template)


def _adapted(node: Node, cue: str) -> Node:
    """The outermost step that has a direction or a unit takes the cue's."""
    if node.module.startswith("time-diff") and fits("~month|~day", cue):
        return replace(node, module=node.module.replace("time", cue.lower().removesuffix("s")))
    if not fits("@low", cue):
        return node
    if node.module == "num-diff":
        return replace(node, children=node.children[::-1])
    if node.module in _TURNED:
        return replace(node, module=_TURNED[node.module])
    children = tuple(_adapted(child, cue) for child in node.children)
    return Node(node.module.replace("compare-gt", "compare-lt"), children, node.argument)


def reworded(question: str) -> Text:
    """In the words that the kinds know."""
    text = tagged(tidy(question).rstrip("?./! "))
    for row in table("rewordings")["rewording"]:
        if slots := match_any(row["says"], text):
            text = tagged(filled(row["means"], slots))
    return text
