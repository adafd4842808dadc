import numpy as np
import pytest
from scipy.special import expit

from model.confidence import confidence, fitted
from model.evaluation.calibration import confidence_scores


def answers(count, seed):
    """Their F1 follows one sign, and the other is noise."""
    rng = np.random.default_rng(seed)
    telling, noise = rng.normal(0, 2, (2, count))
    signs = [{"answer": a, "noise": b} for a, b in zip(telling, noise, strict=True)]
    return signs, (rng.random(count) < expit(1.5 * telling - 1)).astype(float)


def test_a_fitted_confidence_is_calibrated_on_other_answers():
    weights = fitted(*answers(2000, seed=0), None)
    assert (weights["answer"], weights["noise"], weights["bias"]) == pytest.approx(
        (1.5, 0, -1), abs=0.15
    )
    signs, f1s = answers(2000, seed=1)
    scores = confidence_scores([confidence(each, weights) for each in signs], f1s)
    assert scores["calibration_error"] < 3


def test_a_few_answers_leave_an_earlier_fit_nearly_as_it_was():
    earlier = {"answer": 1.5, "unseen": 2.0, "bias": -1.0}
    weights = fitted([{"answer": 2}] * 3, [1, 1, 1], earlier)
    assert weights == pytest.approx(earlier, abs=0.25) and weights != earlier
