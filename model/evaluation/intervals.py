"""The difference between two groups of runs, with an interval over passages and seeds."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from model.core.errors import InputError

RESAMPLES = 10_000
CONFIDENCE = 95

# One run's score, by passage id: the sum over the passage's questions, and their number.
Sums = Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Difference:
    mean: float
    low: float
    high: float
    p_value: float  # two-sided

    def __str__(self) -> str:
        return f"{self.mean:+z.1f} [{self.low:+z.1f}, {self.high:+z.1f}]"


def passage_sums(scores: Iterable[tuple[str, float]]) -> Sums:
    """Add up questions' scores, each given with its passage id."""
    by_passage = defaultdict(list)
    for passage_id, value in scores:
        by_passage[passage_id].append(value)
    return {key: (round(sum(values), 4), len(values)) for key, values in sorted(by_passage.items())}


def mean_score(sums: Sums) -> float:
    return sum(total for total, _ in sums.values()) / sum(count for _, count in sums.values())


def paired_bootstrap(reference: Sequence[Sums], other: Sequence[Sums]) -> Difference:
    """How far `other` is above `reference`, each being the mean of its runs.

    Whole passages are drawn, the same for both sides, since a passage's questions succeed and
    fail together. Each side's runs are drawn too, so the interval holds the spread over seeds.
    """
    counts = {key: count for key, (_, count) in sorted(reference[0].items())}
    if any({key: n for key, (_, n) in run.items()} != counts for run in (*reference, *other)):
        raise InputError("the runs were scored on different questions")
    before, after = (
        np.array([[run[key][0] for key in counts] for run in runs])  # [runs, passages]
        for runs in (reference, other)
    )
    rng, sizes = np.random.default_rng(0), np.array(list(counts.values()))
    passages = _times_drawn(rng, len(sizes), len(sizes))

    def totals(runs: np.ndarray) -> np.ndarray:
        # Drawing all n of a few seeds would shrink their variance by (n - 1) / n.
        draws = max(len(runs) - 1, 1)
        return (_times_drawn(rng, len(runs), draws) * (passages @ runs.T)).sum(-1) / draws

    means = ((totals(after) - totals(before)) / (passages @ sizes)).round(9)  # [RESAMPLES]
    mean = (after.mean(0) - before.mean(0)).sum() / sizes.sum()
    low, high = np.percentile(means, [(100 - CONFIDENCE) / 2, (100 + CONFIDENCE) / 2])
    rarer_side = (min((means <= 0).sum(), (means >= 0).sum()) + 1) / (RESAMPLES + 1)
    return Difference(*map(float, (mean, low, high, min(2 * rarer_side, 1))))


def _times_drawn(rng: np.random.Generator, things: int, draws: int) -> np.ndarray:
    """[RESAMPLES, things]"""
    return rng.multinomial(draws, np.full(things, 1 / things), RESAMPLES)
