"""A program's chains, and the plain question that asks for each.

A `find` and the modules that narrow it down form a chain, such as the longest of the field goals
of the first half. What consumes the chain decides how to ask about it.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from model.core.language import Node, parse
from model.core.tables import Question
from model.core.text import tidy, words
from pipeline.english.ellipsis import completed
from pipeline.english.reading import read
from pipeline.english.rejected import Rejected
from pipeline.english.saying import FORMS, Said, say
from pipeline.english.wording import has, search

BOUNDS = {
    "filter-num-gt": "more than",
    "filter-num-ge": "at least",
    "filter-num-lt": "less than",
    "filter-num-le": "at most",
}
RANKS = {
    "find-max-num": "{high}",
    "find-min-num": "{low}",
    "find-second-max-num": "second {high}",
    "find-second-min-num": "second {low}",
    "find-first": "first",
    "find-second": "second",
    "find-last": "last",
}
_NARROWING = {"filter", *BOUNDS, *RANKS}
_READS_DATES = ("find-date", "date-compare", "time-diff", "month-diff", "day-diff")
_ASKS = {"hub": "all", "when": "when", "amount": "amount", "tally": "amount"}


@dataclass(frozen=True)
class Chain:
    passage: tuple[str, str]  # its id and split, within which hubs are shared
    question: str
    nodes: tuple[Node, ...]
    places: tuple[int, ...]  # in the program's post-order
    kind: str | None  # of the hub that it calls for; None where the `find` is itself the answer
    consumer: str  # the module that reads its last node
    phrase: str  # the `find`'s argument, with the words that make it whole
    said: Said | None  # the hub of its `find`; None where no good one is known


def chains(row: Question) -> Iterator[Chain]:
    question, program = tidy(row.question), parse(row.program or "")
    nodes = list(program.post_order())
    # By place, since two equal subtrees are different nodes.
    parents, waiting = dict[int, int](), list[int]()
    for at, node in enumerate(nodes):
        parents |= {waiting.pop(): at for _ in node.children}
        waiting.append(at)
    for at, node in program.finds():
        if not words(node.argument):
            continue
        places = [at]
        while nodes[parents[places[-1]]].module in _NARROWING:
            places.append(parents[places[-1]])
        chain, consumer = tuple(nodes[place] for place in places), nodes[parents[places[-1]]]
        kind, phrases = _kind(chain, consumer), _phrases(question, program, node.argument)
        ask = _ASKS[kind or "hub"]
        if ask == "all":
            phrases = _as_sets(phrases, chain, consumer)
        phrase = next((phrase for phrase in phrases if say(ask, phrase)), "")
        said = say(ask, phrase) if phrase else None
        passage = row.passage_id, row.split
        yield Chain(passage, question, chain, tuple(places), kind, consumer.module, phrase, said)


def _kind(chain: tuple[Node, ...], consumer: Node) -> str | None:
    if len(chain) > 1:
        return "hub"
    if consumer.module.startswith("count-compare"):
        return "tally"
    # After "where" or "in what year" comes a whole clause.
    if consumer.module.startswith(_READS_DATES) or has("where|@calendar", consumer.argument):
        return "when"
    if consumer.module.startswith(("find-num", "num-compare")):
        return "amount"
    return None if consumer.module == "spans" else "hub"


def _phrases(question: str, program: Node, argument: str) -> list[str]:
    """What an argument stands for. Only a program that was given leaves that to be guessed."""
    with suppress(Rejected):
        if phrase := read(question).phrases.get(argument):
            return [phrase]
    first = min((node.argument for _, node in program.finds()), key=question.find)
    return [argument] if first == argument else [completed(first, argument), argument]


def _as_sets(phrases: list[str], chain: tuple[Node, ...], consumer: Node) -> list[str]:
    """The phrases that may name all that a `find` gives. What is ranked or counted is a set."""
    argument = chain[0].argument
    noun = search("@kind_of_thing @end", argument)
    plural = [FORMS["plural"](noun.words)] if noun else []
    if has("@play", argument):
        return [*phrases, argument]
    if any(node.module != "filter" for node in chain[1:]) and not has("@scoring", argument):
        return plural  # without its rank, "country had the most exports" names nothing
    if has("@start @past", argument) and not has("who|@role|@people", consumer.argument):
        return []  # "Which cities suffered?" is not "Who suffered?"
    return phrases + plural * (len(chain) > 1 or consumer.module == "count")
