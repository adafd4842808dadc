"""DROP's official exact match and F1 (Dua et al., 2019)."""

import math
import re
import string
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import product

import numpy as np

from model.core.mentions import UNKNOWN, Date, find_dates, format_number
from model.core.mentions.quantities import parse_quantity
from model.core.mentions.units import factor
from model.core.tables import Answer, Question
from model.core.text import labels, states

Strings = Sequence[str]  # one answer: a single string, or several spans

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
# A numeral that stands alone. A hyphen is its sign only at the start of a word, unlike 3-1's.
_NUMERAL = re.compile(
    r"((?<![^\s(])[-\u2212][$€£]?)?(?<!\w)(?<!\d[.,])(\d+(?:,\d{3})*(?:\.\d+)?)(?!\w|[.,]\d)"
)
_SYMBOL = re.compile(r"(?<=[A-Za-z+])[+#](?!\w)|(?<=\b[A-Z])-(?!\S)")  # of C++, C# and A-
_JOINED = re.compile(r"(\d+) ?[-\u2013/:] ?(?=(\d+))")  # 21-17 is not 17-21
_UNIT_SIGN = re.compile("[%$€£¥₹]")


@dataclass(frozen=True)
class Score:
    """Percentages, and the number of questions they average over."""

    f1: float
    em: float
    questions: int

    def __str__(self) -> str:
        return f"F1 {self.f1:.2f}, EM {self.em:.2f} on {self.questions:,} questions"


@dataclass(frozen=True)
class ScoreWithUnanswerable(Score):
    unanswerable: int  # of the questions
    unanswerable_declined: float  # as a percentage of those

    def __str__(self) -> str:
        declined = f"{self.unanswerable_declined:.1f}% of the {self.unanswerable:,} unanswerable"
        return f"{super().__str__()}; {declined} ones were declined"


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


def _normalize_by_value(span: str) -> str:
    """As `normalize`, but a numeral keeps its sign and its point, and 3:30 is not 330."""
    span = _SYMBOL.sub(lambda sign: unicodedata.name(sign[0]).replace("-", " ").split()[0], span)
    tokens, end = [], 0
    for match in _NUMERAL.finditer(span):
        value = float(match[2].replace(",", ""))
        tokens += [normalize(span[end : match.start()]), str(-value if match[1] else value)]
        end = match.end()
    return " ".join(filter(None, [*tokens, normalize(span[end:])]))


def _span_f1(predicted: set[str], gold: set[str]) -> float:
    numbers = set(filter(_is_number, gold))
    if numbers and not numbers & predicted:
        return 0.0
    shared = len(predicted & gold)
    precision = shared / len(predicted) if predicted else 1.0
    recall = shared / len(gold) if gold else 1.0
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def compare(
    prediction: Strings, gold: Strings, normalize: Callable[[str], str] = normalize
) -> tuple[float, float]:
    """F1 and exact match against one gold answer, each from 0 to 1."""
    ours, theirs = list(map(normalize, prediction)), list(map(normalize, gold))
    exact = set(ours) == set(theirs) and len(ours) == len(theirs)
    from scipy.optimize import linear_sum_assignment  # half a second, which most commands can save

    overlap = np.array([[_span_f1(set(p.split()), set(g.split())) for p in ours] for g in theirs])
    aligned = overlap[linear_sum_assignment(overlap, maximize=True)].sum()
    return float(np.round(aligned / max(overlap.shape), 2)), float(exact)


def compare_by_value(prediction: Strings, gold: Answer) -> tuple[float, float]:
    """Unlike `compare`, this tells -5 from 5, 12.5% from 125, 12E4 from 120000, and A from the."""
    first, *others = gold.strings
    said, meant = re.sub(r"\bv(?=\d)", "", "; ".join(prediction)), "; ".join(gold.strings)
    if first in gold.spans and not others and (_is_number(first) or not _normalize_by_value(first)):
        written = states(said.lower(), first.lower()) and not _SYMBOL.search(said)
        return compare(said.split("; "), gold.strings) if written else (0.0, 0.0)
    ours, theirs = _value(prediction), _value(gold.strings)
    if (ours is not None and ours == theirs) or _same_quantity(said, meant):
        return 1.0, 1.0
    other_number = isinstance(ours, Decimal) and isinstance(theirs, Decimal)
    other_label = labels(meant) and not any(states(said, label) for label in labels(meant))
    if other_number or other_label or _clash(_JOINED, said, meant):
        return 0.0, 0.0
    return compare(prediction, gold.strings, _normalize_by_value)


def _same_quantity(prediction: str, gold: str) -> bool:
    """A gold number often leaves out the scale of "7 million", or has another unit or none."""
    ours, theirs = parse_quantity(prediction), parse_quantity(gold)
    if not (ours and theirs and (ours.scale or ours.unit or theirs.unit)):
        return False
    if not (size := factor(ours.unit, theirs.unit)):
        return False
    values = [ours.value] if theirs.scale else [ours.value, ours.figure]
    slack = 0 if size == 1 else 1e-3  # conversions are rounded
    return any(math.isclose(value * float(size), theirs.value, rel_tol=slack) for value in values)


def _clash(pattern: re.Pattern[str], *texts: str) -> bool:
    """Whether both texts have such a thing, and never the same one."""
    ours, theirs = (set(pattern.findall(text)) for text in texts)
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _value(answer: Strings) -> Decimal | Date | None:
    """The number or the date that an answer is, if it is nothing more."""
    text = answer[0] if len(answer) == 1 else ""
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        return Decimal(text)
    if (number := Answer(text).value) is not None:
        return Decimal(format_number(number))
    whole = (date for *span, date in find_dates(text) if span == [0, len(text)])
    return next((date for date in whole if date.month != UNKNOWN), None)


def agree(first: Question, second: Question) -> bool:
    """Whether two copies of a question accept one answer, perhaps in fewer words."""
    if first.unanswerable or second.unanswerable:
        return first.unanswerable == second.unanswerable
    for ours, theirs in product(first.golds, second.golds):
        values = _value(ours), _value(theirs)
        a, b = (set(_normalize_by_value(" ".join(gold)).split()) for gold in (ours, theirs))
        if values[0] == values[1] if None not in values else a <= b or b <= a:
            return True
    return False


def is_declined(answer: Strings) -> bool:
    return not "".join(answer).strip()


def score_one(question: Question, answer: Strings | None) -> tuple[float, float]:
    """F1 and exact match, from 0 to 1, each by its best gold answer. A missing answer is wrong."""
    if answer is None or question.unanswerable:
        right = float(answer is not None and is_declined(answer))
        return right, right
    # "$5" is also accepted as 5, which must not let "€5" in.
    if question.by_value and _clash(_UNIT_SIGN, " ".join(answer), " ".join(question.accepted)):
        return 0.0, 0.0
    results = [
        compare_by_value(answer, gold) if question.by_value else compare(answer, gold.strings)
        for gold in question.answers
    ]
    f1, em = map(max, zip((0.0, 0.0), *results, strict=True))
    return f1, em


def score(questions: Iterable[Question], predictions: Mapping[str, Strings]) -> Score:
    scored = [(q.unanswerable, *score_one(q, predictions.get(q.question_id))) for q in questions]
    overall = percent([f1 for _, f1, _ in scored]), percent([em for *_, em in scored]), len(scored)
    if declined := [em for unanswerable, _, em in scored if unanswerable]:
        return ScoreWithUnanswerable(*overall, len(declined), percent(declined))
    return Score(*overall)


def percent(shares: Sequence[float]) -> float:
    return round(sum(shares) * (100 / max(len(shares), 1)), 2)
