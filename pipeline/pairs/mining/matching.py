"""Choosing pairs among scored candidates. No model runs here, so thresholds are cheap."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any

from model.core.tables import Pair
from model.core.text import STOP_WORDS, content_stems, tokenize
from pipeline.pairs.checking.meaning import SAME, UNDECIDED

MIN_ENTAILMENT = 0.5
MAX_SPELT_OUT = 3  # words that the longer argument may add to a bare name
_HAPPENING = content_stems("begin began start started sign signed fought")


@dataclass(frozen=True)
class _Link:
    """Two `find`s on one passage."""

    passage_id: str
    question_id: str
    partner_id: str
    node: int
    partner_node: int
    argument: str
    partner_argument: str


@dataclass(frozen=True)
class Candidate(_Link):
    """A link, with everything that a rule needs to judge it."""

    entities: tuple[str, ...]
    partner_entities: tuple[str, ...]
    score: float
    verdict: str | None = None  # `Comparer`'s; None in scores stored without one
    entailment: float | None = None  # both ways; only where the verdict is undecided


@dataclass(frozen=True)
class Refusal(_Link):
    """A candidate above the threshold that the rule would not have."""

    score: float
    reason: str


def entities_agree(candidate: Candidate) -> bool:
    """Neither argument names anything, or one names all that the other does."""
    ours, theirs = set(candidate.entities), set(candidate.partner_entities)
    return bool(ours) == bool(theirs) and (ours <= theirs or theirs <= ours)


def meanings_agree(candidate: Candidate) -> bool:
    """The words name the same thing, or those that differ are a paraphrase."""
    ours, theirs = candidate.argument, candidate.partner_argument
    if candidate.verdict in (UNDECIDED, "narrower"):
        entailed = (candidate.entailment or 0) >= MIN_ENTAILMENT
        named = bool(candidate.entities and candidate.partner_entities)  # "Touchdowns" is no name
        return entailed or (named and (_stands_for(ours, theirs) or _stands_for(theirs, ours)))
    return candidate.verdict == SAME or ours == theirs


def _stands_for(name: str, phrase: str) -> bool:
    """A comparison shortens its options to bare names: "Telugu" for "speak Telugu"."""
    said = [t.text for t in tokenize(name) if t.text.isalnum() and t.text not in STOP_WORDS]
    if not said or not all(word.istitle() for word in said):
        return False
    if "of" in name.split() and content_stems(phrase.rpartition(said[-1])[2]) - _HAPPENING:
        return False  # what "the Truce of Selim" goes on to do, such as expire, is another event
    if any(
        word.istitle()
        for word in re.findall(rf"(\w+) {re.escape(said[0])}\b", phrase)
        if word.lower() not in STOP_WORDS
    ):
        return False  # "American Independent" is another name than "Independent"
    short, long = content_stems(name), content_stems(phrase)
    return short < long and len(long - short) <= MAX_SPELT_OUT


RULES: dict[str, Callable[[Candidate], bool]] = {"paper": entities_agree, "strict": meanings_agree}


def _refusal_reason(candidate: Candidate, rule: str) -> str | None:
    if RULES[rule](candidate):
        return None
    if rule != "strict":
        return "entities"
    return "meaning" if candidate.verdict == UNDECIDED else candidate.verdict or "unchecked"


def refusals(candidates: Iterable[Candidate], threshold: float, rule: str) -> list[Refusal]:
    shared: Callable[[Candidate], Any] = attrgetter(*(field.name for field in fields(Refusal)[:-1]))
    return [
        Refusal(*shared(candidate), reason=reason)  # type: ignore[misc]
        for candidate in candidates
        if candidate.score > threshold and (reason := _refusal_reason(candidate, rule))
    ]


def best_matches(
    candidates: Iterable[Candidate], source: str, threshold: float, rule: str
) -> list[Pair]:
    """For each `find` node, the best candidate above the threshold that the rule accepts."""
    best: dict[tuple[str, int], Candidate] = {}
    for candidate in candidates:
        key = candidate.question_id, candidate.node
        bar = best[key].score if key in best else threshold
        if candidate.score > bar and RULES[rule](candidate):
            best[key] = candidate
    return [
        Pair(
            match.question_id,
            match.partner_id,
            source,
            "match",
            match.node,
            match.partner_node,
            match.argument,
            match.partner_argument,
            match.score,
        )
        for _, match in sorted(best.items())
    ]
