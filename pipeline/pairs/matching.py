"""Choosing pairs among scored candidates. No model runs here, so thresholds are cheap."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from model.core.tables import Pair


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


def entities_agree(candidate: Candidate) -> bool:
    """Neither argument names anything, or one names all that the other does."""
    ours, theirs = set(candidate.entities), set(candidate.partner_entities)
    return bool(ours) == bool(theirs) and (ours <= theirs or theirs <= ours)


RULES: dict[str, Callable[[Candidate], bool]] = {"paper": entities_agree}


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
