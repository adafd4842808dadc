"""The rows of the tables, and filling their templates from a wording's slots."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import chain

from model.core.mentions.scores import find_scores
from pipeline.english.lexicon import table
from pipeline.english.patterns import Slots
from pipeline.english.text import Text
from pipeline.english.wording import compiled, has, inside, match

_PLACEHOLDER = re.compile(r"\{ *(\w+)(?:\.(\w+))? *\}")

Tables = tuple[str, ...]  # any row of an earlier file goes before those of a later one
EVERY_TABLE: Tables = ("scores", "football", "kinds")


@dataclass(frozen=True, eq=False)
class Kind:
    """kinds.toml explains the fields."""

    name: str
    says: list[str]
    example: list[str]
    needs: list[str] = field(default_factory=list)
    unless: str = ""
    program: str = ""
    refuses: dict[str, str] = field(default_factory=dict)
    partner: str = "{operand}"
    asks: dict[str, str] = field(default_factory=dict)

    def allows(self, text: Text) -> bool:
        barred = self.unless and has(self.unless, text)
        return not barred and all(has(words, text) for words in self.needs)


@cache
def kinds(file: str | None = None) -> list[Kind]:
    if file is None:
        return [kind for file in EVERY_TABLE for kind in kinds(file)]
    named = {name: rows for name, rows in table(file).items() if isinstance(rows, list)}
    return [Kind(name, **row) for name, rows in named.items() for row in rows]


def is_football(text: str) -> bool:
    return re.search("touchdown|field goal|interception", text, re.IGNORECASE) is not None


def tables_for(question: str, passage: str = "") -> Tables:
    """Those whose rows a question meets."""
    text = f"{passage} {question}"
    if is_football(text) or (re.search(r"\bTDs?\b", text) and "yard" in text):
        return EVERY_TABLE
    return ("scores", "kinds") if find_scores(text) else ("kinds",)


def fitting(text: Text, tables: Tables) -> Iterator[tuple[Kind, Slots]]:
    """The most specific first."""
    for kind, wording in chain.from_iterable(map(_ranked, tables)):
        if compiled(wording).spans(text, 0, text.size) and kind.allows(text):
            yield kind, match(wording, text) or {}


@cache
def _ranked(file: str) -> list[tuple[Kind, str]]:
    """The order of a file's rows never counts."""
    rows = [(kind, wording) for kind in kinds(file) for wording in kind.says]
    return sorted(rows, key=lambda row: _specificity(*row), reverse=True)


def _specificity(kind: Kind, wording: str) -> tuple[int, bool, int, str]:
    """The words that it insists on. Between equals a row with a program wins, then the longer."""
    needed = compiled(wording).weight + sum(inside(words).weight for words in kind.needs)
    return needed, bool(kind.program), len(" ".join(wording.split())), wording


def placeholders(template: str) -> list[str]:
    return [found[1] for found in _PLACEHOLDER.finditer(template)]


def filled(
    template: str, slots: Slots, forms: dict[str, Callable[[str], str]] | None = None
) -> str:
    """`{verb.past}` is the slot "verb" in one of `forms`. A slot that is missing is empty."""

    def words(found: re.Match[str]) -> str:
        said = slots.get(found[1], "")
        if not found[2]:
            return said
        return forms[found[2]](said) if forms else found[0]

    return " ".join(_PLACEHOLDER.sub(words, template).split())
