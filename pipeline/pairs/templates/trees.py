"""Partners for any program, chosen by what consumes each `find`.

A `find` and the modules that narrow it down form a chain, such as the longest of the field goals
of the first half. Each start of a chain has one hub on its passage: a plain question that asks
for just that. Questions that mean the same thing share the hub, which links them to each other.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

from model.core.language import Node, Type, call, find, parse
from model.core.tables import Question
from model.core.text import tidy, words
from pipeline.lexicon import PREPOSITIONS, PRONOUNS, is_plural
from pipeline.pairs.checking.terms import Kind, content, read_terms
from pipeline.pairs.mining.matching import Refusal
from pipeline.pairs.partners import TiedPartner
from pipeline.pairs.templates import phrasing
from pipeline.pairs.templates.amounts import ask_operand, ask_option
from pipeline.pairs.templates.dates import ask_date
from pipeline.pairs.templates.grammar import PLURAL_PHRASE, fits
from pipeline.pairs.templates.inversions import comparison_inverted, inverted
from pipeline.pairs.templates.sets import ask_set
from pipeline.pairs.templates.siblings import count_sibling, extreme_sibling, has_yards
from pipeline.programs.context import has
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
# For each kind of hub: its root, and the reason that is counted where none can be worded.
_HUBS = {
    "hub": ("spans", "broken_phrase"),
    "when": ("find-date", "no_event"),
    "amount": ("find-num", "no_quantity"),
    "tally": ("count", "no_quantity"),
}


@dataclass(frozen=True)
class _Chain:
    """A `find`, and the narrowing modules above it."""

    passage: tuple[str, str]  # its id and split, within which hubs are shared
    question: str
    nodes: tuple[Node, ...]
    places: tuple[int, ...]  # in the program's post-order
    kind: str | None  # of the hub that it calls for; None where the `find` is itself the answer
    consumer: str  # the module that reads its last node
    wording: phrasing.Wording | None  # of a hub for its `find`; None where no good one is known

    def key(self, length: int) -> Hashable:
        """Equal for chains whose first `length` nodes pick the same thing."""
        if self.kind in ("hub", None) or not self.wording:
            said: Hashable = _meaning(self.nodes[0]), self.kind in ("hub", None)
        else:  # "Aldric" is one thing under "Who died first?", and another under "Who ruled first?"
            asked = self.wording.question
            said = _meaning(find(asked)), self.kind, "percent" in asked
        # Two questions' "he" may be two men.
        personal = not PRONOUNS.isdisjoint(word.text for word in words(self.nodes[0].argument))
        above = map(_meaning, self.nodes[1:length])
        return self.passage, said, personal and self.question, *above


class TreeTemplates:
    """Made from all the questions at once, since those of a passage share their hubs."""

    def __init__(self, questions: list[Question], siblings: bool) -> None:
        self.siblings = siblings
        self.chains = {question: list(_chains(question)) for question in questions}
        self.askers: dict[Hashable, set[str]] = defaultdict(set)
        self.models: dict[Hashable, _Chain] = {}  # the chain whose words each hub takes
        for chain in sorted((c for own in self.chains.values() for c in own), key=_plainest_first):
            for length in range(1, len(chain.nodes) + 1):
                self.askers[chain.key(length)].add(chain.question)
                self.models.setdefault(chain.key(length), chain)

    def partners(self, question: Question) -> list[TiedPartner]:
        text, program = tidy(question.question), parse(question.program or "")
        chains = self.chains[question]
        return [
            # Siblings first, since the trainer's cap on partners drops the last.
            *(partner for chain in chains if self.siblings for partner in self._sibling(chain)),
            *(partner for chain in chains for partner in self._hubs(chain)),
            *_inversion(text, program, chains),
        ] or comparison_inverted(text, program)

    def refusals(self, question: Question) -> Iterator[Refusal]:
        """The `find`s that call for a hub and get none."""
        ids = question.passage_id, question.question_id, ""
        for chain in self.chains[question]:
            if chain.kind and not self.models[chain.key(1)].wording:
                argument, reason = chain.nodes[0].argument, _HUBS[chain.kind][1]
                yield Refusal(*ids, chain.places[0], 0, argument, "", 0.0, reason)

    def _hubs(self, chain: _Chain) -> Iterator[TiedPartner]:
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

    def _sibling(self, chain: _Chain) -> Iterator[TiedPartner]:
        """A question of another kind about what the `find` gives, in its hub's words."""
        base = self.models[chain.key(1)]
        argument, written = base.nodes[0].argument, None
        if not base.wording:
            return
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
    worded = base.wording and (length == 1 or has_yards(argument))
    if length == len(chain.nodes) and not worded and (other := _other_root(chain)):
        return other
    if not (base.kind and base.wording):
        return None
    if length == 1:
        root, _ = _HUBS[base.kind]
        return base.kind, base.wording.question, call(root, find(base.wording.argument))
    above = [_reworded(node, chain.question) for node in chain.nodes[1:length]]
    ranks = [node.argument for node in above if node.module in _RANKS]
    conditions = [_condition(node, chain.question) for node in above if node.module not in _RANKS]
    if len(ranks) > 1 or "" in conditions:
        return None
    bounds = [
        text.removeprefix("of ") for text in conditions if text.startswith((*_BOUNDS.values(),))
    ]
    others = [text for text in conditions if text.removeprefix("of ") not in bounds]
    condition = " ".join([f"of {' and '.join(bounds)}", *others] if bounds else others)
    if ranks:
        narrowed = phrasing.ask_one(argument, base.question, ranks[0], condition)
    else:
        narrowed = phrasing.ask_all(argument, base.question, condition)
    if narrowed is None:
        return None
    program = find(narrowed.argument)
    for node in above:
        program = replace(node, children=(program, *node.children[1:]))
    return "selection" if ranks else "condition", narrowed.question, call("spans", program)


def _other_root(chain: _Chain) -> tuple[str, str, Node] | None:
    """The question's own words, asking "Which" for "How many" or the reverse."""
    things, kind = chain.nodes[-1], "condition" if len(chain.nodes) > 1 else "hub"
    counted = re.fullmatch(
        r"How many (?:different )?((?!times|of|more|fewer|percent).+)", chain.question
    )
    if counted and chain.consumer == "count" and fits(f"{PLURAL_PHRASE}.+", counted[1].rstrip("?")):
        return kind, f"Which {counted[1]}", call("spans", things)
    named = re.fullmatch(r"(?:Which|What) (.+)", chain.question)
    if named and things.module in _BOUNDS and fits("[jnx]*s[BHdrx].+", named[1].rstrip("?")):
        return kind, f"How many {named[1]}", call("count", things)
    return None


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


def _chains(row: Question) -> Iterator[_Chain]:
    question, program = tidy(row.question), parse(row.program or "")
    passage = row.passage_id, row.split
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
        kind, arguments = _kind(chain, consumer), [find.argument for _, find in program.finds()]
        if kind in ("amount", "tally") and "compare" in consumer.module:
            wording = ask_option(node.argument, question)
        elif kind == "amount":
            wording = ask_operand(node.argument, question, arguments)
        elif kind == "when":
            wording = ask_date(node.argument, question, consumer.module)
        else:
            wording = ask_set(chain, question)
        wording = wording and _with_stranded_preposition(wording, question)
        yield _Chain(passage, question, chain, tuple(places), kind, consumer.module, wording)


def _with_stranded_preposition(wording: phrasing.Wording, question: str) -> phrasing.Wording:
    """Arguments lose the "for" of "do exports account for?"."""
    last = re.escape(wording.question[:-1].split()[-1])
    lost = re.search(
        rf"\b{last}( (?:for|in|to|of|with|on|by))(?=\W*$|,? than | compared )", question
    )
    return wording._replace(question=f"{wording.question[:-1]}{lost[1]}?") if lost else wording


def _kind(chain: tuple[Node, ...], consumer: Node) -> str | None:
    if len(chain) > 1:
        return "hub"
    if consumer.module.startswith("count-compare"):
        return "tally"
    # After "where" or "in what year" comes a whole clause.
    if _DATED.search(consumer.module) or has("where|years?|months?|date|day", consumer.argument):
        return "when"
    if consumer.module == "find-num" or consumer.module.startswith("num-compare"):
        return "amount"
    return None if consumer.module == "spans" else "hub"


def _plainest_first(chain: _Chain) -> tuple[bool, bool, int, str, str]:
    argument = chain.nodes[0].argument
    return not chain.wording, not chain.kind, len(argument.split()), argument, chain.question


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


def _inversion(question: str, program: Node, chains: list[_Chain]) -> Iterator[TiedPartner]:
    """The question with its one superlative turned round, tied at everything below that."""
    ranking = [(at, node) for at, node in enumerate(program.post_order()) if node.module in _RANKS]
    if len(ranking) != 1:
        return
    [(place, node)] = ranking
    said = list((BY_SIZE if node.module.endswith("-num") else BY_ORDER).finditer(question))
    chain = next((chain for chain in chains if place in chain.places), None)
    if node.module not in OPPOSITE_MODULES or len(said) != 1 or chain is None:
        return
    [match] = said
    word, after = OPPOSITE_WORDS[match[0].lower()], question[match.end() :]
    if word == "least" and (following := words(after)) and is_plural(following[0].text):
        word = "fewest"
    word = word.capitalize() if match[0].istitle() else word
    below = chain.places[: chain.places.index(place)]
    partner = _with_word(inverted(program), match[0], word)
    text = question[: match.start()] + word + after
    yield TiedPartner("inversion", text, partner, tuple((at, at) for at in below))


def _with_word(node: Node, old: str, new: str) -> Node:
    children = tuple(_with_word(child, old, new) for child in node.children)
    if node.module not in _RANKS:
        return replace(node, children=children)
    return Node(node.module, children, re.sub(old, new, node.argument, flags=re.IGNORECASE))
