"""How far an answer can be trusted: a logistic regression from a prediction's signs to its F1."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

Signs = Mapping[str, float]  # by name; one that is left out is 0
Weights = dict[str, float]  # of each sign

BIAS = "bias"
# What is believed before any validation question is seen: a network is half as sure as it says.
FIRST_WEIGHTS = {"answer": 0.5, "program": 0.5}
RIDGE = 2.0  # so that a handful of validation questions moves the weights only a little


def confidence(signs: Signs, weights: Weights) -> float:
    logit = sum(weights.get(name, 0) * value for name, value in {**signs, BIAS: 1}.items())
    return round(float(expit(logit)), 3)  # further digits would depend on the batch


def fitted(signs: Sequence[Signs], scores: Sequence[float], earlier: Weights | None) -> Weights:
    """`scores` are from 0 to 1. The weights stay near the `earlier` ones, as far as those allow."""
    prior = earlier or FIRST_WEIGHTS
    rows = [{**each, BIAS: 1} for each in signs]
    names = sorted(set(prior).union(*rows))
    table = np.array([[row.get(name, 0) for name in names] for row in rows])  # [answers, signs]
    start, wanted = np.array([prior.get(name, 0) for name in names]), np.array(scores)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, moved = table @ weights, weights - start
        loss = (np.logaddexp(0, logits) - wanted * logits).sum() + RIDGE / 2 * moved @ moved
        return loss, table.T @ (expit(logits) - wanted) + RIDGE * moved

    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B").x
    return dict(zip(names, best.round(4).tolist(), strict=True))
