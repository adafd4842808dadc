"""The program language: typed modules, trees of them, and their written form.

`count(filter[in the first half](find[field goals]))` is a program. Square brackets hold a
module's string argument, in which a backslash escapes `]` and itself.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from model.core.errors import InputError, suggest
from model.core.limits import MAX_PROGRAM_DEPTH, MAX_PROGRAM_NODES

REFERENCE = "#REF"  # stands, in an argument, for the module's input


class Type(StrEnum):
    ATTENTION = "Attention"
    SPANS = "Spans"
    NUMBER = "Number"
    COMPOSED = "Composed"
    DATE = "Date"
    YEARS = "Years"
    COUNT = "Count"


class Signature(NamedTuple):
    inputs: tuple[Type, ...]
    output: Type

    def __str__(self) -> str:
        return f"({', '.join(self.inputs)}) -> {self.output}"


_ONE = (Type.ATTENTION,)
_TWO = (Type.ATTENTION, Type.ATTENTION)
_BOUNDED = (Type.ATTENTION, Type.NUMBER)
_NUMBERS = (Type.NUMBER, Type.NUMBER)

# The grammar, the parser's actions, the type checker and the executor all follow from this.
# The executor tries modules in this order, so list inner ones first.
MODULES = {
    "find": Signature((), Type.ATTENTION),
    "filter": Signature(_ONE, Type.ATTENTION),
    "question-num": Signature((), Type.NUMBER),
    "filter-num-gt": Signature(_BOUNDED, Type.ATTENTION),
    "filter-num-ge": Signature(_BOUNDED, Type.ATTENTION),
    "filter-num-lt": Signature(_BOUNDED, Type.ATTENTION),
    "filter-num-le": Signature(_BOUNDED, Type.ATTENTION),
    "filter-top-num": Signature(_BOUNDED, Type.ATTENTION),
    "filter-bottom-num": Signature(_BOUNDED, Type.ATTENTION),
    "find-max-num": Signature(_ONE, Type.ATTENTION),
    "find-min-num": Signature(_ONE, Type.ATTENTION),
    "find-second-max-num": Signature(_ONE, Type.ATTENTION),
    "find-second-min-num": Signature(_ONE, Type.ATTENTION),
    "find-first": Signature(_ONE, Type.ATTENTION),
    "find-second": Signature(_ONE, Type.ATTENTION),
    "find-last": Signature(_ONE, Type.ATTENTION),
    "project": Signature(_ONE, Type.ATTENTION),
    "find-most-frequent": Signature(_ONE, Type.ATTENTION),
    "find-least-frequent": Signature(_ONE, Type.ATTENTION),
    "num-compare-lt": Signature(_TWO, Type.ATTENTION),
    "num-compare-gt": Signature(_TWO, Type.ATTENTION),
    "date-compare-lt": Signature(_TWO, Type.ATTENTION),
    "date-compare-gt": Signature(_TWO, Type.ATTENTION),
    "count-compare-lt": Signature(_TWO, Type.ATTENTION),
    "count-compare-gt": Signature(_TWO, Type.ATTENTION),
    "find-num": Signature(_ONE, Type.NUMBER),
    "implicit-num": Signature((), Type.NUMBER),
    "find-date": Signature(_ONE, Type.DATE),
    "time-diff": Signature(_TWO, Type.YEARS),
    "time-diff-single": Signature(_ONE, Type.YEARS),
    "month-diff": Signature(_TWO, Type.COMPOSED),
    "month-diff-single": Signature(_ONE, Type.COMPOSED),
    "day-diff": Signature(_TWO, Type.COMPOSED),
    "day-diff-single": Signature(_ONE, Type.COMPOSED),
    "count": Signature(_ONE, Type.COUNT),
    "count-num": Signature((Type.COUNT,), Type.NUMBER),
    "sum-num": Signature(_ONE, Type.COMPOSED),
    "mean-num": Signature(_ONE, Type.COMPOSED),
    "score-margin": Signature(_ONE, Type.COMPOSED),
    "score-total": Signature(_ONE, Type.COMPOSED),
    "sum-points": Signature(_ONE, Type.NUMBER),
    "num-sum": Signature(_NUMBERS, Type.NUMBER),
    "num-add": Signature(_NUMBERS, Type.COMPOSED),
    "num-diff": Signature(_NUMBERS, Type.COMPOSED),
    "num-ratio": Signature(_NUMBERS, Type.COMPOSED),
    "percent-rise": Signature(_NUMBERS, Type.COMPOSED),
    "percent-fall": Signature(_NUMBERS, Type.COMPOSED),
    "percent-of": Signature(_NUMBERS, Type.COMPOSED),
    "spans": Signature(_ONE, Type.SPANS),
    "no-program": Signature((), Type.SPANS),
}
WITH_ARGUMENT = {"find", "filter", "project", "question-num"}  # which predicted programs show
ROOT_TYPES = tuple(kind for kind in Type if kind is not Type.ATTENTION)


class ProgramError(InputError):
    """A program that cannot be read, or is ill-typed."""


def declare(module: str, inputs: Iterable[Type], output: Type, argument: bool = False) -> None:
    """Add a module to the language. `argument` says whether it reads a string argument."""
    signature = Signature(tuple(inputs), output)
    if not all(isinstance(kind, Type) for kind in (*signature.inputs, output)):
        raise ProgramError(f"module '{module}': needs a list of Types, and then one Type")
    if not re.fullmatch(r"[\w-]+", module) or MODULES.setdefault(module, signature) != signature:
        raise ProgramError(f"module '{module}': needs a new name, of letters, digits and hyphens")
    WITH_ARGUMENT.update([module] * argument)


@dataclass(frozen=True)
class Node:
    module: str
    children: tuple["Node", ...] = ()
    argument: str = ""

    @property
    def type(self) -> Type:
        return MODULES[self.module].output

    @property
    def shape(self) -> str:
        """The program without its string arguments."""
        inputs = ", ".join(child.shape for child in self.children)
        return f"{self.module}({inputs})" if inputs else self.module

    def post_order(self) -> Iterator["Node"]:
        """Children before parents. Tables name a node by its place in this order."""
        for child in self.children:
            yield from child.post_order()
        yield self

    def finds(self) -> list[tuple[int, "Node"]]:
        """The `find` nodes, with their post-order indices."""
        return [(at, node) for at, node in enumerate(self.post_order()) if node.module == "find"]

    def __str__(self) -> str:
        escaped = re.sub(r"[\\\]]", r"\\\g<0>", self.argument)
        argument = f"[{escaped}]" if escaped else ""
        inputs = ", ".join(map(str, self.children))
        return f"{self.module}{argument}({inputs})" if inputs else f"{self.module}{argument}"


def call(module: str, *children: Node, argument: str = "") -> Node:
    return Node(module, children, argument)


def find(argument: str) -> Node:
    return Node("find", argument=argument)


def check(program: Node) -> Node:
    """Return the program if it is well typed and gives an answer."""
    for node in program.post_order():
        if node.module not in MODULES:
            advice = f"{suggest(node.module, MODULES)} (one of your own needs --module)"
            raise ProgramError(f"unknown module '{node.module}'; {advice}")
        wanted, given = MODULES[node.module].inputs, tuple(child.type for child in node.children)
        if given != wanted:
            raise ProgramError(
                f"{node.module} takes ({', '.join(wanted)}) but is given ({', '.join(given)})"
            )
    if program.type not in ROOT_TYPES:
        raise ProgramError(f"{program.module} gives no answer; wrap it in spans(...)")
    return program


_HEAD = re.compile(r"\s*([\w-]+)\s*(?:\[((?:[^\\\]]|\\.)*)\])?\s*", re.DOTALL)
_SEPARATOR = re.compile(r"([,)])\s*")


def parse(text: str) -> Node:
    """Read a program and check its types."""
    position = nodes = 0

    def expect(pattern: re.Pattern[str], what: str) -> re.Match[str]:
        nonlocal position
        match = pattern.match(text, position)
        if not match:
            raise ProgramError(f"character {position + 1}: expected {what}")
        position = match.end()
        return match

    def read(depth: int) -> Node:
        nonlocal position, nodes
        nodes += 1
        if depth > MAX_PROGRAM_DEPTH or nodes > MAX_PROGRAM_NODES:
            raise ProgramError(
                f"past the limit of {MAX_PROGRAM_DEPTH} levels or {MAX_PROGRAM_NODES} modules"
            )
        module, argument = expect(_HEAD, "a module's name").groups("")
        children = []
        if text.startswith("(", position):
            position += 1
            children.append(read(depth + 1))
            while expect(_SEPARATOR, "',' or ')'")[1] == ",":
                children.append(read(depth + 1))
        return Node(module, tuple(children), re.sub(r"\\(.)", r"\1", argument, flags=re.DOTALL))

    program = read(1)
    if position < len(text):
        raise ProgramError(f"character {position + 1}: unexpected '{text[position]}'")
    return check(program)
