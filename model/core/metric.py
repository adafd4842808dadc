"""DROP's official exact match and F1 (Dua et al., 2019)."""

import re
import string
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from model.core.tables import Question

Strings = Sequence[str]  # one answer: a single string, or several spans

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


@dataclass(frozen=True)
class Score:
    """Percentages, and the number of questions they average over."""

    f1: float
    em: float
    questions: int

    def __str__(self) -> str:
        return f"F1 {self.f1:.2f}, EM {self.em:.2f} on {self.questions:,} questions"


def _is_number(token: str) -> bool:
    try:
        float(token)
    except ValueError:
        return False
    return True


def normalize(span: str) -> str:
    tokens = []
    for token in re.split("[ -]", span.lower()):
        if not _is_number(token):
            token = token.translate(_NO_PUNCTUATION)
        if _is_number(token):
            token = str(float(token))
        tokens += re.sub(r"\b(a|an|the)\b", " ", token).split()
    return " ".join(tokens)


def _span_f1(predicted: set[str], gold: set[str]) -> float:
    numbers = set(filter(_is_number, gold))
    if numbers and not numbers & predicted:
        return 0.0
    shared = len(predicted & gold)
    precision = shared / len(predicted) if predicted else 1.0
    recall = shared / len(gold) if gold else 1.0
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def compare(prediction: Strings, gold: Strings) -> tuple[float, float]:
    """F1 and exact match against one gold answer, each from 0 to 1."""
    ours, theirs = list(map(normalize, prediction)), list(map(normalize, gold))
    exact = set(ours) == set(theirs) and len(ours) == len(theirs)
    overlap = np.array([[_span_f1(set(p.split()), set(g.split())) for p in ours] for g in theirs])
    aligned = overlap[linear_sum_assignment(overlap, maximize=True)].sum()
    return float(np.round(aligned / max(overlap.shape), 2)), float(exact)


def score(questions: Iterable[Question], predictions: Mapping[str, Strings]) -> Score:
    """Each question takes its best gold answer. One without a prediction scores zero."""
    f1 = em = 0.0
    count = 0
    for question in questions:
        count += 1
        if question.question_id in predictions:
            results = [compare(predictions[question.question_id], g) for g in question.golds]
            f1 += max((result[0] for result in results), default=0.0)
            em += max((result[1] for result in results), default=0.0)
    scale = 100 / max(count, 1)
    return Score(round(f1 * scale, 2), round(em * scale, 2), count)
