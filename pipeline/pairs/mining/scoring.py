"""Scoring candidate pairs with BERTScore, and checking what they mean."""

from collections.abc import Callable
from functools import cache
from itertools import combinations
from typing import NamedTuple

from model.core.language import parse
from model.core.tables import Question
from pipeline.pairs.checking.meaning import SAME, UNDECIDED, Comparer
from pipeline.pairs.mining._bertscore import Scorer
from pipeline.pairs.mining.entities import entities
from pipeline.pairs.mining.matching import Candidate

# Scores move by about 1e-7 with the order of a batch, which must not decide a tie.
SCORE_DECIMALS = 4
_UNRELATED = (
    "field goals in overtime",
    "the treaty was signed",
    "people of Irish ancestry",
    "ships lost at sea",
    "median household income",
    "rivers crossed by railways",
)

Entail = Callable[[list[tuple[str, str]]], list[float]]


class _Find(NamedTuple):
    question_id: str
    node: int
    argument: str


@cache
def load_scorer(model: str, layers: int, device: str) -> Scorer:
    return Scorer(model, layers, device)


def unrelated_score(scorer: Scorer) -> float:
    """The mean F1 of phrases that share nothing. A threshold below it refuses next to no pair."""
    first, second = zip(*combinations(_UNRELATED, 2), strict=True)
    return round(scorer.score(list(first), list(second))[2].mean().item(), 2)


def score_passage(
    passage: str,
    questions: list[Question],
    partners: list[Question],
    scorer: Scorer,
    spacy_pipeline: str,
    entail: Entail | None = None,
) -> list[Candidate]:
    """Every `find` of `questions` against every `find` of another question in `partners`.

    One passage is one call, so no score depends on how passages are shared out.
    """
    theirs = _finds(partners)
    links = [(a, b) for a in _finds(questions) for b in theirs if a.question_id != b.question_id]
    if not links:
        return []
    texts = sorted({find.argument for link in links for find in link})
    named = dict(zip(texts, entities(texts, passage, spacy_pipeline), strict=True))
    distinct = sorted({_key(a, b) for a, b in links if a.argument != b.argument})
    scores: dict[tuple[str, str], float] = {}
    if distinct:
        _, _, f1 = scorer.score([a for a, _ in distinct], [b for _, b in distinct])
        scores = dict(zip(distinct, f1.tolist(), strict=True))
    comparer = Comparer(passage if distinct else "")
    verdicts = {key: comparer.verdict(*key) for key in distinct}
    undecided = [key for key, verdict in verdicts.items() if verdict == UNDECIDED]
    entailment = {}
    if undecided and entail:
        rounded = (round(value, SCORE_DECIMALS) for value in entail(undecided))
        entailment = dict(zip(undecided, rounded, strict=True))
    return [
        Candidate(
            questions[0].passage_id,
            a.question_id,
            b.question_id,
            a.node,
            b.node,
            a.argument,
            b.argument,
            named[a.argument],
            named[b.argument],
            round(scores.get(_key(a, b), 1.0), SCORE_DECIMALS),
            verdicts.get(_key(a, b), SAME),
            entailment.get(_key(a, b)),
        )
        for a, b in links
    ]


def _key(a: _Find, b: _Find) -> tuple[str, str]:
    return min(a.argument, b.argument), max(a.argument, b.argument)  # F1 is symmetric


def _finds(questions: list[Question]) -> list[_Find]:
    return [
        _Find(question.question_id, index, node.argument)
        for question in questions
        for index, node in parse(question.program or "").finds()
        if node.argument.strip()
    ]
