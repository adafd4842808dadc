"""A question turned round, which needs the same `find`s for the other answer."""

from collections.abc import Iterator
from contextlib import suppress

from model.core.language import Node, Type
from pipeline.english.partner import TiedPartner
from pipeline.english.reading import read
from pipeline.english.rejected import Rejected
from pipeline.english.scales import OPPOSITE_WORDS, inverted
from pipeline.english.table import Tables
from pipeline.english.wording import has, search
from pipeline.pairs.templates.chains import RANKS

_OPPOSITES = OPPOSITE_WORDS | {"earlier": "later", "later": "earlier", "second": "first"}
_OPPOSITES |= {"more": "less", "less": "more", "fewer": "more", "greater": "smaller"}
_OF_COUNTS = {"less": "fewer", "least": "fewest"}


def rank_inverted(question: str, program: Node) -> Iterator[TiedPartner]:
    """With its one superlative turned round."""
    ranks = [node.module for node in program.post_order() if node.module in RANKS]
    if len(ranks) == 1:
        cue = "@by_size" if ranks[0].endswith("-num") else "@by_order"
        yield from _tied(_turned(question, cue), program, inverted(program))


def comparison_inverted(question: str, program: Node, tables: Tables) -> Iterator[TiedPartner]:
    """Written only where the table reads it as the same options, the other way round."""
    with suppress(Rejected):
        cue = read(question, tables).slots.get("cue", "").lower()
        if "-compare-" in program.shape and cue in _OPPOSITES:
            text = _turned(question, cue)
            yield from _tied(text, program, read(text, tables).program)


def _tied(text: str, program: Node, turned: Node) -> Iterator[TiedPartner]:
    """At all the steps below the one that differs."""
    if text and turned.finds() == program.finds() and turned.shape != program.shape:
        nodes = enumerate(zip(program.post_order(), turned.post_order(), strict=False))
        ties = [(at, at) for at, (a, b) in nodes if a == b and a.type is Type.ATTENTION]
        yield TiedPartner("inversion", text, turned, tuple(ties))


def _turned(question: str, words: str) -> str:
    """With the opposite of these words. Empty unless the question has them just once."""
    found = search(words, question)
    if not found or has(words, found.after):
        return ""
    opposite = _OPPOSITES[found.words.lower()]
    if has("@start {@gerund|@noun|} @plural", found.after) or has("there @end", found.before):
        opposite = _OF_COUNTS.get(opposite, opposite)
    opposite = opposite.capitalize() if found.words.istitle() else opposite
    start = question.index(found.words, len(found.before))
    return question[:start] + opposite + question[start + len(found.words) :]
