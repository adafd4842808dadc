"""Partners for any program, chosen by what consumes each `find`.

A `find` and the modules that narrow it down form a chain, such as the longest of the field goals
of the first half. Each start of a chain has one hub on its passage: a plain question that asks
for just that. Questions that mean the same thing share the hub, which links them to each other.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace

from model.core.language import Node, Type, call, find, parse
from model.core.tables import Question
from model.core.text import tidy, words
from pipeline.pairs.checking.terms import Kind, content, read_terms
from pipeline.pairs.lexicon import PREPOSITIONS, is_plural
from pipeline.pairs.templates import phrasing
from pipeline.pairs.templates.siblings import count_sibling, extreme_sibling, has_yards
from pipeline.pairs.templates.writer import TiedPartner, inverted
from pipeline.superlatives import BY_ORDER, BY_SIZE, HIGH_WORDS, OPPOSITE_MODULES, OPPOSITE_WORDS

_BOUNDS = {
    "filter-num-gt": "of more than",
    "filter-num-ge": "of at least",
    "filter-num-lt": "of less than",
    "filter-num-le": "of at most",
}
_RANKS = {
    "find-max-num": "{high}",
    "find-min-num": "{low}",
    "find-second-max-num": "second {high}",
    "find-second-min-num": "second {low}",
    "find-first": "first",
    "find-second": "second",
    "find-last": "last",
}
_NARROWING = {"filter", *_BOUNDS, *_RANKS}
_DATED = re.compile(r"date|(?:time|month|day)-diff")
# By kind of hub, its root. Where questions use one argument in several ways, the first serves.
_ROOTS = {"hub": "spans", "when": "find-date", "amount": "find-num"}
_ASK: dict[str, Callable[..., phrasing.Wording]] = {
    "hub": phrasing.ask_all,
    "when": phrasing.ask_when,
    "amount": phrasing.ask_amount,
}


@dataclass(frozen=True)
class _Chain:
    """A `find`, and the narrowing modules above it."""

    question: str
    nodes: tuple[Node, ...]
    places: tuple[int, ...]  # in the program's post-order
    kind: str | None  # of the hub that it calls for; None where the `find` is itself the answer
    consumer: str  # the module that reads its last node

    def key(self, length: int) -> Hashable:
        """Equal for chains whose first `length` nodes pick the same thing."""
        return tuple(map(_meaning, self.nodes[:length]))


def tree_partners(questions: list[Question], siblings: bool = False) -> list[list[TiedPartner]]:
    programs = [parse(question.program or "") for question in questions]
    chains = [
        list(_chains(tidy(question.question), program))
        for question, program in zip(questions, programs, strict=True)
    ]
    by_passage: dict[tuple[str, str], list[_Chain]] = defaultdict(list)
    for question, own in zip(questions, chains, strict=True):
        by_passage[question.passage_id, question.split] += own
    hubs = {key: _Hubs(shared) for key, shared in by_passage.items()}
    return [
        [
            # Siblings first, since the trainer's cap on partners drops the last.
            *(partner for chain in own if siblings for partner in shared.sibling(chain)),
            *(partner for chain in own for partner in shared.partners(chain)),
            *_inversion(tidy(question.question), program, own),
        ]
        for question, program, own in zip(questions, programs, chains, strict=True)
        for shared in [hubs[question.passage_id, question.split]]
    ]


class _Hubs:
    """The hubs of one passage."""

    def __init__(self, chains: list[_Chain]) -> None:
        self.askers: dict[Hashable, set[str]] = defaultdict(set)
        self.models: dict[Hashable, _Chain] = {}  # the chain whose words each hub takes
        for chain in sorted(chains, key=_plainest_first):
            for length in range(1, len(chain.nodes) + 1):
                self.askers[chain.key(length)].add(chain.question)
                self.models.setdefault(chain.key(length), chain)

    def partners(self, chain: _Chain) -> Iterator[TiedPartner]:
        """The hubs of the `find` and of the whole chain, and those between that are shared."""
        for length in range(1, len(chain.nodes) + 1):
            key = chain.key(length)
            if 1 < length < len(chain.nodes) and len(self.askers[key]) == 1:
                continue
            hub = _hub(self.models[chain.key(1)], self.models[key], length)
            if hub and hub[1].lower() != chain.question.lower():
                kind, text, program = hub
                nodes = enumerate(program.post_order())
                narrowing = [at for at, node in nodes if node.type is Type.ATTENTION]
                ties = tuple(zip(chain.places[:length], narrowing, strict=True))
                yield TiedPartner(kind, text, program, ties[1:] or ties)

    def sibling(self, chain: _Chain) -> Iterator[TiedPartner]:
        """A question of another kind about what the `find` gives, in its hub's words."""
        base = self.models[chain.key(1)]
        argument, written = base.nodes[0].argument, None
        if chain.consumer.startswith("count"):
            rank = ("longest", "shortest")[zlib.crc32(chain.question.encode()) % 2]
            written = extreme_sibling(argument, base.question, rank)
        elif has_yards(argument) or any(node.module != "filter" for node in chain.nodes[1:]):
            written = count_sibling(argument, base.question)  # what is ranked or bounded is a set
        if written:
            yield TiedPartner("sibling", *written, ((chain.places[0], 0),))


def _hub(base: _Chain, chain: _Chain, length: int) -> tuple[str, str, Node] | None:
    """The kind, words and program of the question that asks for a chain's first nodes."""
    argument = base.nodes[0].argument
    if length == 1:
        if base.kind is None:
            return None
        wording = _ASK[base.kind](argument, question=base.question)
        return base.kind, wording.question, call(_ROOTS[base.kind], find(wording.argument))
    above = [_reworded(node, chain.question) for node in chain.nodes[1:length]]
    ranks = [node.argument for node in above if node.module in _RANKS]
    conditions = [_condition(node, chain.question) for node in above if node.module not in _RANKS]
    if len(ranks) > 1 or "" in conditions or base.kind == "when":
        return None
    bounds = [
        text.removeprefix("of ") for text in conditions if text.startswith((*_BOUNDS.values(),))
    ]
    others = [text for text in conditions if text.removeprefix("of ") not in bounds]
    condition = " ".join([f"of {' and '.join(bounds)}", *others] if bounds else others)
    if ranks:
        narrowed = phrasing.ask_one(argument, ranks[0], condition, base.question)
    else:
        narrowed = phrasing.ask_all(argument, condition, base.question)
    if narrowed is None:
        return None
    program = find(narrowed.argument)
    for node in above:
        program = replace(node, children=(program, *node.children[1:]))
    return "selection" if ranks else "condition", narrowed.question, call("spans", program)


def _reworded(node: Node, question: str) -> Node:
    """The node with the argument that it has in a hub."""
    if node.module in _BOUNDS:
        return replace(node, argument=_BOUNDS[node.module].removeprefix("of "))
    if node.module not in _RANKS:
        return node
    said = next((word.lower() for word in BY_SIZE.findall(question) if word.endswith("est")), "")
    said = said or ("longest" if re.search("long|short|yard", question) else "largest")
    high = said if said in HIGH_WORDS else OPPOSITE_WORDS[said]
    low = OPPOSITE_WORDS[said] if said in HIGH_WORDS else said
    return replace(node, argument=_RANKS[node.module].format(high=high, low=low))


def _condition(node: Node, question: str) -> str:
    """A filter as words that can follow a noun; empty if it has none."""
    if node.module in _BOUNDS:
        bound = node.children[1].argument
        unit = re.search(rf"\b{re.escape(bound)}(%|[ -](?:yard|point|year|percent)s?\b)?", question)
        suffix = re.sub(r"^[ -](yard|point|year)s?", r" \1s", (unit and unit[1]) or "")
        return bound and f"{_BOUNDS[node.module]} {bound}{suffix}"
    opening = node.argument.partition(" ")[0].lower()
    if re.fullmatch(r"(?:the )?\w+[ -](?:half|quarter)|overtime", node.argument, re.IGNORECASE):
        return f"in {'' if opening in ('the', 'overtime') else 'the '}{node.argument}"
    return node.argument if opening in PREPOSITIONS | {"that", "who", "which"} else ""


def _inversion(question: str, program: Node, chains: list[_Chain]) -> Iterator[TiedPartner]:
    """The question with its one superlative turned round, tied at everything below that."""
    ranking = [node for node in program.post_order() if node.module in _RANKS]
    if len(ranking) != 1 or ranking[0].module not in OPPOSITE_MODULES:
        return
    [node] = ranking
    said = list((BY_SIZE if node.module.endswith("-num") else BY_ORDER).finditer(question))
    chain = next((chain for chain in chains if any(node is own for own in chain.nodes)), None)
    if len(said) != 1 or chain is None:
        return
    [match] = said
    word, after = OPPOSITE_WORDS[match[0].lower()], question[match.end() :]
    if word == "least" and (following := words(after)) and is_plural(following[0].text):
        word = "fewest"
    word = word.capitalize() if match[0].istitle() else word
    below = chain.places[: chain.nodes.index(node)]
    partner = _with_word(inverted(program), match[0], word)
    text = question[: match.start()] + word + after
    yield TiedPartner("inversion", text, partner, tuple((at, at) for at in below))


def _with_word(node: Node, old: str, new: str) -> Node:
    children = tuple(_with_word(child, old, new) for child in node.children)
    if node.module not in _RANKS:
        return replace(node, children=children)
    return Node(node.module, children, re.sub(old, new, node.argument, flags=re.IGNORECASE))


def _chains(question: str, program: Node) -> Iterator[_Chain]:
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
        chain = tuple(nodes[place] for place in places)
        consumer = nodes[parents[places[-1]]]
        yield _Chain(question, chain, tuple(places), _kind(chain, consumer), consumer.module)


def _kind(chain: tuple[Node, ...], consumer: Node) -> str | None:
    if any(node.module != "filter" for node in chain[1:]):
        return "hub"
    if _DATED.search(consumer.module):
        return "when"
    if consumer.module == "find-num" or consumer.module.startswith("num-compare"):
        return "amount"
    return None if consumer.module == "spans" and len(chain) == 1 else "hub"


def _plainest_first(chain: _Chain) -> tuple[int, int, str, str]:
    argument = chain.nodes[0].argument
    return [*_ROOTS, None].index(chain.kind), len(argument.split()), argument, chain.question


def _meaning(node: Node) -> Hashable:
    """What a node adds to its input, whatever the inflection, case and articles of its words."""
    if node.module in _RANKS:
        return node.module
    if node.module in _BOUNDS:
        return node.module, tuple(term.key for term in read_terms(node.children[1].argument))
    terms = read_terms(node.argument)
    picking = content(terms) or terms
    # Order and "to" and "from" stay, because they tell who did what to whom.
    kept = {*picking, *(t for t in terms if t.key in ("to", "from") or t.kind is Kind.SETTING)}
    return node.module, tuple(term.key for term in terms if term in kept and term.key != "game")
