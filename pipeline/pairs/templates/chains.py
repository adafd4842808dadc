"""A program's chains, and the plain question that asks for each.

A `find` and the modules that narrow it down form a chain, such as the longest of the field goals
of the first half. What consumes the chain decides how to ask about it.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from model.core.language import Node
from model.core.text import words
from pipeline.english.ellipsis import completed
from pipeline.english.reading import read
from pipeline.english.rejected import Rejected
from pipeline.english.saying import FORMS, Said, say
from pipeline.english.table import Tables
from pipeline.english.wording import has, search

# The modules that narrow, as a partner says them of plays.
BOUNDS = {
    "filter-num-gt": "more than",
    "filter-num-ge": "at least",
    "filter-num-lt": "less than",
    "filter-num-le": "at most",
}
RANKS = {
    "find-max-num": "longest",
    "find-min-num": "shortest",
    "find-second-max-num": "second longest",
    "find-second-min-num": "second shortest",
    "find-first": "first",
    "find-second": "second",
    "find-last": "last",
}
CHAINED = {"find", "filter", *BOUNDS, *RANKS}
# For each kind of hub: how to ask, its root, and the reason that is counted where none can be said.
HUBS = {
    "hub": ("hub", "", "broken_phrase"),
    "when": ("when", "find-date", "no_event"),
    "amount": ("amount", "find-num", "no_quantity"),
    "tally": ("amount", "count", "no_quantity"),
}
_READS_DATES = ("find-date", "date-compare", "time-diff", "month-diff", "day-diff")


class Chain(NamedTuple):
    question: str
    tables: Tables
    nodes: list[Node]
    places: list[int]  # in the program's post-order
    consumer: str  # the module that reads its last node
    kind: str  # of the hub that it calls for
    phrase: str  # the `find`'s argument, with the words that make it whole
    said: Said | None  # the hub of its `find`; None where no good one is known

    @property
    def argument(self) -> str:
        return self.nodes[0].argument


def chains(question: str, program: Node, tables: Tables) -> Iterator[Chain]:
    nodes = list(program.post_order())
    # By place, since two equal subtrees are different nodes.
    parents, waiting = dict[int, int](), list[int]()
    for at, node in enumerate(nodes):
        parents |= {waiting.pop(): at for _ in node.children}
        waiting.append(at)
    for at, node in program.finds():
        places = [at]
        while (consumer := nodes[parents[places[-1]]]).module in CHAINED:
            places.append(parents[places[-1]])
        chain = [nodes[place] for place in places]
        # A look-up's own question is already the plainest way to ask.
        if not words(node.argument) or (consumer.module == "spans" and len(chain) == 1):
            continue
        kind = "hub" if len(chain) > 1 else _kind(consumer)
        phrases = _phrases(question, program, node.argument, tables)
        phrases = _as_sets(phrases, chain, consumer) if kind == "hub" else phrases
        ask, root, _ = HUBS[kind]
        phrase = next((phrase for phrase in phrases if say(ask, phrase, tables, root)), "")
        said = say(ask, phrase, tables, root)
        yield Chain(question, tables, chain, places, consumer.module, kind, phrase, said)


def _kind(consumer: Node) -> str:
    if consumer.module.startswith("count-compare"):
        return "tally"
    # After "where" or "in what year" comes a whole clause.
    if consumer.module.startswith(_READS_DATES) or has("where|@calendar", consumer.argument):
        return "when"
    return "amount" if consumer.module.startswith(("find-num", "num-compare")) else "hub"


def _phrases(question: str, program: Node, argument: str, tables: Tables) -> list[str]:
    """What an argument stands for. Only a program that was given leaves that to be guessed."""
    with suppress(Rejected):
        if phrase := read(question, tables).phrases.get(argument):
            return [phrase]
    first = min((node.argument for _, node in program.finds()), key=question.find)
    return [argument] if first == argument else [completed(first, argument), argument]


def _as_sets(phrases: list[str], chain: list[Node], consumer: Node) -> list[str]:
    """The phrases that may name all that a `find` gives. What is ranked or counted is a set."""
    argument = chain[0].argument
    noun = search("@kind_of_thing @end", argument)
    plural = [FORMS["plural"](noun.words)] if noun else []
    if has("@play", argument):
        return [*phrases, argument]
    ranked = consumer.module.startswith("filter-") or any(n.module != "filter" for n in chain[1:])
    if ranked and not has("@scoring", argument):
        return plural  # without its rank, "country had the most exports" names nothing
    if has("@start @past", argument) and not has("who|@role|@people", consumer.argument):
        return []  # "Which cities suffered?" is not "Who suffered?"
    return phrases + plural * (len(chain) > 1 or consumer.module == "count")
