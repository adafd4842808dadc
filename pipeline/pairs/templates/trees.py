"""Partners for any program, chosen by what consumes each `find`.

Each start of a chain has one hub on its passage: a plain question that asks for just that.
Questions that mean the same thing share the hub, which links them to each other.

A sibling is another kind of question about the same things: a longest's counts them, and a count's
asks for the longest or shortest. So what `find` learns reaches a kind that is really asked.
"""

import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import lru_cache

from model.core.language import Node, Type, call, find, parse
from model.core.tables import Question
from model.core.text import tidy
from pipeline.english.partner import TiedPartner
from pipeline.english.reading import read
from pipeline.english.rejected import Rejected
from pipeline.english.saying import say
from pipeline.english.scales import HIGH_WORDS, OPPOSITE_WORDS
from pipeline.english.wording import fits, has, search
from pipeline.pairs.checking.terms import Kind, content, read_terms
from pipeline.pairs.mining.matching import Refusal
from pipeline.pairs.templates.chains import BOUNDS, RANKS, Chain, chains
from pipeline.pairs.templates.inversions import comparison_inverted, rank_inverted

# For each kind of hub: its root, and the reason that is counted where none can be worded.
HUBS = {
    "hub": ("spans", "broken_phrase"),
    "when": ("find-date", "no_event"),
    "amount": ("find-num", "no_quantity"),
    "tally": ("count", "no_quantity"),
}
_EXTREMES = (("longest", "find-max-num"), ("shortest", "find-min-num"))

Written = tuple[str, str, Node]  # a partner's kind, question and program


class TreeTemplates:
    """Made from all the questions at once, since those of a passage share their hubs."""

    def __init__(self, questions: list[Question], siblings: bool) -> None:
        self.siblings = siblings
        self.chains = {question: list(chains(question)) for question in questions}
        self.askers: dict[Hashable, set[str]] = defaultdict(set)
        self.models: dict[Hashable, Chain] = {}  # the chain whose words each hub takes
        for chain in sorted((c for own in self.chains.values() for c in own), key=_plainest_first):
            for length in range(1, len(chain.nodes) + 1):
                self.askers[_key(chain, length)].add(chain.question)
                self.models.setdefault(_key(chain, length), chain)

    def partners(self, question: Question) -> list[TiedPartner]:
        text, program = tidy(question.question), parse(question.program or "")
        own = self.chains[question]
        return [
            # Siblings first, since the trainer's cap on partners drops the last.
            *(partner for chain in own if self.siblings for partner in self._sibling(chain)),
            *(partner for chain in own for partner in self._hubs(chain)),
            *rank_inverted(text, program, own),
        ] or [*comparison_inverted(text, program)]

    def refusals(self, question: Question) -> Iterator[Refusal]:
        """The `find`s that call for a hub and get none."""
        ids = question.passage_id, question.question_id, ""
        for chain in self.chains[question]:
            if chain.kind and not self.models[_key(chain, 1)].said:
                argument, reason = chain.nodes[0].argument, HUBS[chain.kind][1]
                yield Refusal(*ids, chain.places[0], 0, argument, "", 0.0, reason)

    def _hubs(self, chain: Chain) -> Iterator[TiedPartner]:
        """The hubs of the `find` and of the whole chain, and those between that are shared."""
        for length in range(1, len(chain.nodes) + 1):
            key = _key(chain, length)
            if 1 < length < len(chain.nodes) and len(self.askers[key]) == 1:
                continue
            hub = _hub(self.models[_key(chain, 1)], self.models[key], length)
            if hub and hub[1].lower() != chain.question.lower():
                kind, text, program = hub
                nodes = enumerate(program.post_order())
                narrowing = [at for at, node in nodes if node.type is Type.ATTENTION]
                ties = tuple(zip(chain.places[:length], narrowing, strict=True))
                yield TiedPartner(kind, text, program, ties[1:] or ties)

    def _sibling(self, chain: Chain) -> Iterator[TiedPartner]:
        """In the words of the hub."""
        base = self.models[_key(chain, 1)]
        if not base.said or has("only", base.nodes[0].argument):
            return
        phrase = base.said.argument if base.kind in ("tally", "amount") else base.phrase
        in_yards = has("@measured_play", base.nodes[0].argument)
        if chain.consumer.startswith("count"):
            rank, module = _EXTREMES[zlib.crc32(chain.question.encode()) % 2]
            one = (
                say("one", phrase, rank)
                if in_yards and not has("@number - yard|@number yard", phrase)
                else None
            )
            if not (one and one.question.startswith("What was ")):
                return
            question = one.question.replace("What", "How many yards", 1)
            meant = call("find-num", call(module, find(one.argument)))
        else:
            narrowed = any(node.module != "filter" for node in chain.nodes[1:])
            if not ((in_yards or narrowed) and (counted := say("count", phrase))):
                return
            question, meant = counted.question, call("count", find(counted.argument))
        if program := _as_the_table_reads(question, meant):
            yield TiedPartner("sibling", question, program, ((chain.places[0], 0),))


def _as_the_table_reads(question: str, meant: Node) -> Node | None:
    """A partner teaches the parser, so it must not contradict a real question in its words."""
    try:
        program = read(question).program
    except Rejected as rejected:
        # The wording alone leaves open whether these things can be counted, but we know.
        return meant if str(rejected) == "count_or_figure" else None
    return program if program.shape == meant.shape else None


def _hub(base: Chain, chain: Chain, length: int) -> Written | None:
    """The question that asks for a chain's first nodes."""
    worded = base.said and (length == 1 or has("@measured_play", base.nodes[0].argument))
    if length == len(chain.nodes) and not worded and (other := _other_root(chain)):
        return other
    if not (base.kind and base.said):
        return None
    if length == 1:
        return base.kind, base.said.question, call(HUBS[base.kind][0], find(base.said.argument))
    above = [_reworded(node, chain.question) for node in chain.nodes[1:length]]
    ranks = [node.argument for node in above if node.module in RANKS]
    bounds = [_bound(node, chain.question) for node in above if node.module in BOUNDS]
    filters = [_filter(node.argument) for node in above if node.module == "filter"]
    if len(ranks) > 1 or "" in bounds + filters:
        return None
    bound = f"of {' and '.join(bounds)}" if bounds else ""
    said = say("one" if ranks else "all", base.phrase, "".join(ranks), bound, " ".join(filters))
    if not said:
        return None
    program = find(said.argument)
    for node in above:
        program = replace(node, children=(program, *node.children[1:]))
    return "selection" if ranks else "condition", said.question, call("spans", program)


def _other_root(chain: Chain) -> Written | None:
    """The question's own words, asking "Which" for "How many" or the reverse."""
    things, counts = chain.nodes[-1], chain.consumer == "count"
    said = say("instead", chain.question) if counts or things.module in BOUNDS else None
    if not said or said.question.startswith("Which") != counts:
        return None
    kind = "condition" if len(chain.nodes) > 1 else "hub"
    return kind, said.question, call("spans" if counts else "count", things)


def _reworded(node: Node, question: str) -> Node:
    """The node with the argument that it has in a hub."""
    if node.module in BOUNDS:
        return replace(node, argument=BOUNDS[node.module])
    if node.module not in RANKS:
        return node
    own = search("@by_size !<{@comparative|most|least|maximum|minimum}", question)
    usual = "longest" if has("~long|~short|~yard", question) else "largest"
    said = own.words.lower() if own else usual
    high = said if said in HIGH_WORDS else OPPOSITE_WORDS[said]
    low = OPPOSITE_WORDS[said] if said in HIGH_WORDS else said
    return replace(node, argument=RANKS[node.module].format(high=high, low=low))


def _bound(node: Node, question: str) -> str:
    """As in "at least 30 yards". Empty if it has no number."""
    number = node.children[1].argument
    after = question.partition(number)[2] if number else ""
    unit = search("@start {-|} {unit: %|percent|~yard|~point|~year}", after)
    name = unit.slots["unit"].lower().removesuffix("s") if unit else ""
    suffix = {"": "", "%": "%", "percent": " percent"}.get(name, f" {name}s")
    return number and f"{node.argument} {number}{suffix}"


def _filter(argument: str) -> str:
    """A filter as words that can follow a noun. Empty if it has none."""
    if fits("{@preposition|that|who|which} ...", argument):
        return argument
    article = "" if has("@start {the|overtime}", argument) else "the "
    return f"in {article}{argument}" if fits("@period", argument) else ""


def _plainest_first(chain: Chain) -> tuple[bool, bool, int, str, str]:
    argument = chain.said.argument if chain.said else chain.nodes[0].argument
    return not chain.said, not chain.kind, len(argument.split()), chain.phrase, chain.question


def _key(chain: Chain, length: int) -> Hashable:
    """Equal for chains whose first `length` nodes pick the same thing."""
    if chain.kind in ("hub", None) or not chain.said:
        said: Hashable = _meaning(chain.nodes[0]), chain.kind in ("hub", None)
    else:  # "Aldric" is one thing under "Who died first?", and another under "Who ruled first?"
        asked = chain.said.question
        said = _meaning(find(asked)), chain.kind, "percent" in asked
    personal = has("@pronoun", chain.nodes[0].argument)  # two questions' "he" may be two men
    return chain.passage, said, personal and chain.question, *map(_meaning, chain.nodes[1:length])


@lru_cache(maxsize=2**12)
def _meaning(node: Node) -> Hashable:
    """What a node adds to its input, whatever the inflection, case and articles of its words."""
    if node.module in RANKS:
        return node.module
    if node.module in BOUNDS:
        return node.module, tuple(term.key for term in read_terms(node.children[1].argument))
    terms = read_terms(node.argument)
    picking = content(terms) or terms
    # Order and "to" and "from" stay, because they tell who did what to whom.
    kept = {*picking, *(t for t in terms if t.key in ("to", "from") or t.kind is Kind.SETTING)}
    return node.module, tuple(term.key for term in terms if term in kept and term.key != "game")
