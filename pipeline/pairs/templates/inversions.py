"""A question turned round, which needs the same `find`s for the other answer."""

from collections.abc import Iterator
from contextlib import suppress

from model.core.language import Node
from pipeline.english.partner import TiedPartner
from pipeline.english.reading import read
from pipeline.english.rejected import Rejected
from pipeline.english.scales import OPPOSITE_MODULES, OPPOSITE_WORDS, inverted
from pipeline.english.wording import has, search
from pipeline.pairs.templates.chains import RANKS, Chain

_OPPOSITES = OPPOSITE_WORDS | {"earlier": "later", "later": "earlier", "second": "first"}
_OPPOSITES |= {"more": "less", "less": "more", "fewer": "more", "greater": "smaller"}
_OF_COUNTS = {"less": "fewer", "least": "fewest"}


def rank_inverted(question: str, program: Node, chains: list[Chain]) -> Iterator[TiedPartner]:
    """The question with its one superlative turned round, tied at everything below that."""
    ranking = [(at, node) for at, node in enumerate(program.post_order()) if node.module in RANKS]
    if len(ranking) != 1 or ranking[0][1].module not in OPPOSITE_MODULES:
        return
    [(place, node)] = ranking
    text = _turned(question, "@by_size" if node.module.endswith("-num") else "@by_order")
    for chain in chains:
        if text and place in chain.places:
            below = chain.places[: chain.places.index(place)]
            yield TiedPartner("inversion", text, inverted(program), tuple((at, at) for at in below))


def comparison_inverted(question: str, program: Node) -> Iterator[TiedPartner]:
    """Written only where the table reads it as the same options, the other way round."""
    if "-compare-" not in program.shape:
        return
    with suppress(Rejected):
        cue = read(question).slots.get("cue", "").lower()
        if cue in _OPPOSITES and (text := _turned(question, cue)):
            theirs = read(text).program
            if theirs.finds() == program.finds() and theirs.shape != program.shape:
                ties = tuple((at, at) for at, _ in program.finds())
                yield TiedPartner("inversion", text, theirs, ties)


def _turned(question: str, words: str) -> str | None:
    """With the opposite of these words, if the question has them just once."""
    found = search(words, question)
    if not found or has(words, found.after):
        return None
    opposite = _OPPOSITES[found.words.lower()]
    if has("@start {@gerund|@noun|} @plural", found.after) or has("there @end", found.before):
        opposite = _OF_COUNTS.get(opposite, opposite)
    opposite = opposite.capitalize() if found.words.istitle() else opposite
    start = question.index(found.words, len(found.before))
    return question[:start] + opposite + question[start + len(found.words) :]
