"""Choosing pairs among scored candidates. No model runs here, so thresholds are cheap."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields

from model.core.tables import Pair
from pipeline.pairs.meaning import SAME, UNDECIDED

MIN_ENTAILMENT = 0.7


@dataclass(frozen=True)
class Candidate:
    """Two `find` arguments on one passage, with everything a rule needs to judge them."""

    passage_id: str
    question_id: str
    partner_id: str
    node: int
    partner_node: int
    argument: str
    partner_argument: str
    entities: tuple[str, ...]
    partner_entities: tuple[str, ...]
    score: float
    verdict: str | None = None  # of pipeline.pairs.meaning; None in scores stored without one
    entailment: float | None = None  # both ways; only where the verdict is undecided


@dataclass(frozen=True)
class Refusal:
    """A candidate above the threshold that the rule would not have."""

    passage_id: str
    question_id: str
    partner_id: str
    node: int
    partner_node: int
    argument: str
    partner_argument: str
    score: float
    reason: str


def entities_agree(candidate: Candidate) -> bool:
    """Neither argument names anything, or one names all that the other does."""
    ours, theirs = set(candidate.entities), set(candidate.partner_entities)
    return bool(ours) == bool(theirs) and (ours <= theirs or theirs <= ours)


def meanings_agree(candidate: Candidate) -> bool:
    """The words name the same thing, or those that differ are a paraphrase."""
    if candidate.verdict == UNDECIDED:
        return (candidate.entailment or 0) >= MIN_ENTAILMENT
    return candidate.verdict == SAME or candidate.argument == candidate.partner_argument


RULES: dict[str, Callable[[Candidate], bool]] = {"paper": entities_agree, "strict": meanings_agree}


def refusal_reason(candidate: Candidate, rule: str) -> str | None:
    if RULES[rule](candidate):
        return None
    if rule != "strict":
        return "entities"
    return "meaning" if candidate.verdict == UNDECIDED else candidate.verdict or "unchecked"


def refusals(candidates: Iterable[Candidate], threshold: float, rule: str) -> list[Refusal]:
    shared = [field.name for field in fields(Refusal)[:-1]]
    return [
        Refusal(**{name: getattr(candidate, name) for name in shared}, reason=reason)
        for candidate in candidates
        if candidate.score > threshold and (reason := refusal_reason(candidate, rule))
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
