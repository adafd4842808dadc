"""Partners for any program, chosen by what consumes each `find`.

A `find` has one hub on its passage: a plain question that asks for just that. Questions that mean
the same thing share the hub, which links them to each other.

A sibling is another kind of question about the same things: a longest's counts them, and a count's
asks for the longest or shortest. So what `find` learns reaches a kind that is really asked.
"""

import zlib
from collections.abc import Hashable, Iterator, Mapping

from model.core.language import parse
from model.core.tables import Question
from model.core.text import tidy
from pipeline.english.partner import TiedPartner
from pipeline.english.saying import FORMS, Said, say
from pipeline.english.table import tables_for
from pipeline.english.wording import fits, has
from pipeline.pairs.checking.terms import Kind, content, read_terms
from pipeline.pairs.mining.matching import Refusal
from pipeline.pairs.templates.chains import BOUNDS, CHAINED, HUBS, RANKS, Chain, chains
from pipeline.pairs.templates.inversions import comparison_inverted, rank_inverted


class TreeTemplates:
    """Made from all the questions at once, since those of a passage share their hubs."""

    def __init__(
        self, questions: list[Question], siblings: bool, passages: Mapping[str, str] = {}
    ) -> None:
        self.siblings = siblings
        self.tables = {q: tables_for(q.question, passages.get(q.passage_id, "")) for q in questions}
        keyed = {
            q: [
                (_key(q, chain), chain)
                for chain in chains(tidy(q.question), parse(q.program or ""), self.tables[q])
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
        written += rank_inverted(text, program)
        return written or [*comparison_inverted(text, program, self.tables[question])]

    def refusals(self, question: Question) -> Iterator[Refusal]:
        """The `find`s that get no hub."""
        ids = question.passage_id, question.question_id, ""
        for chain in self.chains[question]:
            if not chain.said:
                yield Refusal(
                    *ids, chain.places[0], 0, chain.argument, "", 0.0, HUBS[chain.kind][2]
                )


def _hubs(chain: Chain) -> Iterator[TiedPartner]:
    """The questions that ask for the chain's `find`, and for all of it."""
    if chain.said:
        yield TiedPartner(chain.kind, *chain.said, ((chain.places[0], [*_steps(chain.said)][-1]),))
        if len(chain.nodes) == 1:
            return
    last, counts = chain.nodes[-1].module, chain.consumer == "count"
    said = _narrowed(chain)
    if not said and (counts or last in BOUNDS):
        # Its own words, with "Which" for "How many" or back.
        said = say("which" if counts else "how_many", chain.question, chain.tables)
    if said and [*(steps := _steps(said)).values()] == [node.module for node in chain.nodes]:
        kind = "selection" if last in RANKS else "hub" if last == "find" else "condition"
        ties = tuple(zip(chain.places, steps, strict=True))
        yield TiedPartner(kind, *said, ties[1:] or ties)


def _steps(said: Said) -> dict[int, str]:
    """The modules of its chain, by their places."""
    return {at: n.module for at, n in enumerate(said.program.post_order()) if n.module in CHAINED}


def _narrowed(chain: Chain) -> Said | None:
    """Only plays are known to be ranked and bounded by their length in yards."""
    above = chain.nodes[1:]
    ranks = [RANKS[node.module] for node in above if node.module in RANKS]
    bounds = {BOUNDS[n.module]: n.children[1].argument for n in above if n.module in BOUNDS}
    periods = [node.argument for node in above if node.module == "filter"]
    if (ranks or bounds) and not ("football" in chain.tables and has("@play", chain.argument)):
        return None
    if len(ranks) > 1 or "" in bounds.values() or not all(fits("@period", p) for p in periods):
        return None
    bound = " and ".join(map(" ".join, bounds.items()))
    period = " ".join(
        p if fits("@preposition ...", p) else f"in {FORMS['the'](p)}" for p in periods
    )
    slots = {"rank": "".join(ranks), "bound": bound and f"of {bound} yards", "period": period}
    return say("one" if ranks else "hub", chain.phrase, chain.tables, **slots)


def _sibling(chain: Chain) -> Iterator[TiedPartner]:
    if not chain.said or has("only", chain.argument):
        return
    phrase = chain.said.argument if chain.kind in ("tally", "amount") else chain.phrase
    in_yards = "football" in chain.tables and has("@measured_play", chain.argument)
    if chain.consumer.startswith("count"):
        module = ("find-max-num", "find-min-num")[zlib.crc32(chain.question.encode()) % 2]
        if not in_yards or has("@number {-|} yard", phrase):
            return
        said = say("one", phrase, chain.tables, rank=RANKS[module], what="how many yards")
        shape = f"find-num({module}(find))"
    elif in_yards or any(node.module != "filter" for node in chain.nodes[1:]):
        said, shape = say("count", phrase, chain.tables, "count"), "count(find)"
    else:
        return
    if said and said.program.shape == shape:
        yield TiedPartner("sibling", *said, ((chain.places[0], 0),))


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
