"""Every way in which the heads can give a question's answer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, product
from typing import NamedTuple

from model.core.language import Type
from model.core.tables import Answer
from model.core.text import occurrences, words
from model.encoding.features import Pieces
from model.encoding.packing import Item

ZERO, PLUS, MINUS = range(3)  # a number's sign in an expression
FACTORS = (0, 1, -1)
COUNTS = 10
MAX_SPANS = 8
MAX_TERMS = 3
MAX_EXPRESSIONS = 1000  # shortest first; a passage of equal numbers has very many
WHOLE = 100  # what a negated percentage is taken from

Expression = tuple[tuple[int, int], ...]  # numbers, by place among the passage's, and their signs


class Places(NamedTuple):
    """The wordpieces of each occurrence of a string."""

    in_question: list[range]
    in_passage: list[range]


@dataclass(frozen=True)
class Derivations:
    spans: list[Places]  # for each of the answer's strings that the texts have
    span_count: int
    code: int | None  # the answer, if it is a number
    expressions: list[Expression]
    negations: list[int]
    count: int | None


def derive(item: Item, answer: Answer) -> Derivations:
    strings = list(dict.fromkeys(answer.strings))[:MAX_SPANS]
    spans = (Places(_find(text, item.question), _find(text, item.passage)) for text in strings)
    codes, unit = [mention.code for mention in item.passage.numbers], item.passage.unit
    readings = item.gold_codes(answer, Type.NUMBER)
    code = next((c for c in readings if any(expressions(codes, c))), next(iter(readings), None))
    counts = [gold // unit for gold in readings[:1] if gold in range(0, COUNTS * unit, unit)]
    return Derivations(
        [places for places in spans if any(places)],
        max(len(strings), 1),
        code,
        [] if code is None else list(islice(expressions(codes, code), MAX_EXPRESSIONS)),
        [at for at, number in enumerate(codes) if WHOLE * unit - number == code],
        next(iter(counts), None),
    )


def expressions(codes: Sequence[int], total: int) -> Iterator[Expression]:
    """The signed sums that reach `total`. The last term is looked up rather than searched for."""
    closing = defaultdict(list)
    for (at, code), sign in product(enumerate(codes), (PLUS, MINUS)):
        closing[FACTORS[sign] * code].append((at, sign))
    for size in range(MAX_TERMS):
        for places in combinations(range(len(codes)), size):
            for signs in product((PLUS, MINUS), repeat=size):
                opening = tuple(zip(places, signs, strict=True))
                rest = total - sum(FACTORS[sign] * codes[at] for at, sign in opening)
                for last in closing.get(rest, ()):
                    if not places or last[0] > places[-1]:
                        yield (*opening, last)


def _find(string: str, pieces: Pieces) -> list[range]:
    spans = occurrences(string, words(pieces.text))
    whole = (pieces.covering(span) for span in spans if span[1] <= pieces.offsets[-1][1])
    return list(filter(None, whole))
