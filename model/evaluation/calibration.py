"""How well a run's confidence tells its right answers from its wrong ones."""

from collections.abc import Sequence

import numpy as np

RIGHT = 0.5  # the least F1 of a right answer
BINS = 10


def confidence_scores(confidences: Sequence[float], f1s: Sequence[float]) -> dict[str, float]:
    """For answers' confidences and F1s, each from 0 to 1. An AUC needs right and wrong ones."""
    sure, f1 = np.array(confidences), np.array(f1s)
    # Equal confidences share their mean F1, so that the order of the questions cannot matter.
    _, level, sizes = np.unique(sure, return_inverse=True, return_counts=True)
    excess = np.repeat(np.bincount(level, sure - f1) / sizes, sizes)  # the least confident first
    error = sum(abs(part.sum()) for part in np.array_split(excess, BINS)) / len(sure)
    scores = {"calibration_error": round(100 * float(error), 2)}
    right, wrong = sure[f1 >= RIGHT], sure[f1 < RIGHT]
    if len(right) and len(wrong):
        from scipy.stats import mannwhitneyu  # here, so that commands start quickly

        wins = mannwhitneyu(right, wrong, method="asymptotic").statistic
        scores["confidence_auc"] = round(float(wins) / (len(right) * len(wrong)), 4)
    return scores
