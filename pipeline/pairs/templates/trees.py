"""Partners for any program, chosen by what consumes each `find`.

A `find` has one hub on its passage: a plain question that asks for just that. Questions that mean
the same thing share the hub, which links them to each other.

A sibling is another kind of question about the same things: a longest's counts them, and a count's
asks for the longest or shortest. So what `find` learns reaches a kind that is really asked.
"""

import zlib
from collections.abc import Hashable, Iterator
from dataclasses import replace

from model.core.language import Type, call, find, parse
from model.core.tables import Question
from model.core.text import tidy
from pipeline.english.partner import TiedPartner
from pipeline.english.reading import read
from pipeline.english.rejected import Rejected
from pipeline.english.saying import FORMS, Said, say
from pipeline.english.wording import fits, has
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


class TreeTemplates:
    """Made from all the questions at once, since those of a passage share their hubs."""

    def __init__(self, questions: list[Question], siblings: bool) -> None:
        self.siblings = siblings
        keyed = {
            q: [
                (_key(q, chain), chain)
                for chain in chains(tidy(q.question), parse(q.program or ""))
            ]
            for q in questions
        }
        plainest: dict[Hashable, Chain] = {}
        for key, chain in (pair for own in keyed.values() for pair in own):
            plainest[key] = min(plainest.get(key, chain), chain, key=_wordiness)
        self.chains = {  # in the words of their hubs
            q: [c._replace(phrase=plainest[key].phrase, said=plainest[key].said) for key, c in own]
            for q, own in keyed.items()
        }

    def partners(self, question: Question) -> list[TiedPartner]:
        text, program = tidy(question.question), parse(question.program or "")
        own = self.chains[question]
        # Siblings first, since the trainer's cap on partners drops the last.
        written = [partner for chain in own if self.siblings for partner in _sibling(chain)]
        written += [p for chain in own for p in _hubs(chain) if p.question.lower() != text.lower()]
        return [*written, *rank_inverted(text, program)] or [*comparison_inverted(text, program)]

    def refusals(self, question: Question) -> Iterator[Refusal]:
        """The `find`s that get no hub."""
        ids = question.passage_id, question.question_id, ""
        for chain in self.chains[question]:
            if not chain.said:
                yield Refusal(
                    *ids, chain.places[0], 0, chain.argument, "", 0.0, HUBS[chain.kind][1]
                )


def _hubs(chain: Chain) -> Iterator[TiedPartner]:
    """The questions that ask for the chain's `find`, and for all of it."""
    if chain.said:
        program = call(HUBS[chain.kind][0], find(chain.said.argument))
        yield TiedPartner(chain.kind, chain.said.question, program, ((chain.places[0], 0),))
    if chain.said and len(chain.nodes) == 1:
        return
    things, counts = chain.nodes[-1], chain.consumer == "count"
    if said := _narrowed(chain):
        things, root = find(said.argument), "spans"
        for node in chain.nodes[1:]:
            things = replace(node, children=(things, *node.children[1:]))
    elif counts or things.module in BOUNDS:  # its own words, with "Which" for "How many" or back
        said = say("which" if counts else "how_many", chain.question)
        root = "spans" if counts else "count"
    if said:
        kind = "selection" if things.module in RANKS else "condition" if things.children else "hub"
        theirs = [at for at, node in enumerate(things.post_order()) if node.type is Type.ATTENTION]
        ties = tuple(zip(chain.places, theirs, strict=True))
        yield TiedPartner(kind, said.question, call(root, things), ties[1:] or ties)


def _narrowed(chain: Chain) -> Said | None:
    """Only plays are known to be ranked and bounded by their length in yards."""
    above = chain.nodes[1:]
    ranks = [RANKS[node.module] for node in above if node.module in RANKS]
    bounds = {BOUNDS[n.module]: n.children[1].argument for n in above if n.module in BOUNDS}
    periods = [node.argument for node in above if node.module == "filter"]
    if (ranks or bounds) and not has("@play", chain.argument):
        return None
    if len(ranks) > 1 or "" in bounds.values() or not all(fits("@period", p) for p in periods):
        return None
    bound = " and ".join(map(" ".join, bounds.items()))
    period = " ".join(
        p if fits("@preposition ...", p) else f"in {FORMS['the'](p)}" for p in periods
    )
    slots = {"rank": "".join(ranks), "bound": bound and f"of {bound} yards", "period": period}
    return say("one" if ranks else "hub", chain.phrase, **slots)


def _sibling(chain: Chain) -> Iterator[TiedPartner]:
    if not chain.said or has("only", chain.argument):
        return
    phrase = chain.said.argument if chain.kind in ("tally", "amount") else chain.phrase
    in_yards = has("@measured_play", chain.argument)
    if chain.consumer.startswith("count"):
        module = ("find-max-num", "find-min-num")[zlib.crc32(chain.question.encode()) % 2]
        varied = in_yards and not has("@number {-|} yard", phrase)
        if not (varied and (one := say("one", phrase, rank=RANKS[module]))):
            return
        question = one.question.replace("What", "How many yards", 1)
        meant = call("find-num", call(module, find(one.argument)))
    else:
        narrowed = any(node.module != "filter" for node in chain.nodes[1:])
        if not ((in_yards or narrowed) and (counted := say("count", phrase))):
            return
        question, meant = counted.question, call("count", find(counted.argument))
    # A partner teaches the parser, so it must not contradict a real question in its words.
    try:
        program = read(question).program
    except Rejected as rejected:  # the words may leave open whether to count, but we know
        program = meant if str(rejected) == "count_or_figure" else find("")
    if program.shape == meant.shape:
        yield TiedPartner("sibling", question, program, ((chain.places[0], 0),))


def _wordiness(chain: Chain) -> tuple[bool, int, str]:
    return not chain.said, len(chain.said.argument.split()) if chain.said else 0, chain.phrase


def _key(question: Question, chain: Chain) -> Hashable:
    """Equal where two `find`s pick the same thing, whatever the inflection, case and articles."""
    # "Aldric" is one thing under "Who died first?", and another under "Who ruled first?"
    asked = chain.said.question if chain.said and chain.kind != "hub" else chain.argument
    terms = read_terms(asked)
    # Order and "to" and "from" stay, because they tell who did what to whom.
    telling = (t for t in terms if t.key in ("to", "from") or t.kind is Kind.SETTING)
    kept = {*(content(terms) or terms), *telling}
    meaning = tuple(term.key for term in terms if term in kept and term.key != "game")
    speaker = has("@pronoun", chain.argument) and chain.question  # two questions' "he" may differ
    return question.passage_id, question.split, chain.kind, meaning, "percent" in asked, speaker
