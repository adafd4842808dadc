"""Where the authors' code decides what the paper leaves open."""

import pytest
import torch
from lessons import PAIRS, PASSAGES, QUESTIONS, objective_of

from model.objectives.preparation import build_examples


def test_a_count_that_is_far_off_costs_46_and_gives_no_gradient(make_network):
    counter, mean = (
        make_network("paper", count_spread=0.08).neural_modules.counter,
        torch.tensor([1.0]).requires_grad_(),
    )
    log_p = counter.chances(mean, counter.spread, counter.largest).log_p[0]
    assert (log_p[2].item(), log_p[7].item()) == pytest.approx((-12.5, -46.05), abs=0.01)
    assert not torch.autograd.grad(log_p[7], mean)[0].any()


def test_ties_are_summed_whatever_the_batch(make_network):
    network = make_network("paper").eval()
    examples, objective = (
        build_examples(network, PASSAGES, QUESTIONS, PAIRS)[0],
        objective_of(network),
    )
    few, many = (objective(examples[:n], objective.totals(examples[:n]))["paired"] for n in (2, 8))
    assert few.item() == pytest.approx(many.item(), rel=1e-3) and few > 0
