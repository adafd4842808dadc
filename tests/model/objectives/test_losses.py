import itertools
import math
from functools import partial

import pytest
import torch

from model import paired
from model.encoding.packing import Columns
from model.nmn.exact.symbolic import Outcomes, count_by_ratio
from model.objectives.losses import argument_loss, size_loss, tagging_loss, value_loss
from model.paper.window import window_loss

paired_loss = partial(paired.paired_loss, reduction="none")
MASK = torch.tensor([[True] * 4 + [False] * 2])


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_paired_loss_pulls_both_sides_together():
    a, b = (torch.randn(1, 6, requires_grad=True) for _ in range(2))
    before = paired_loss(a, b, MASK)
    before.backward()
    assert paired_loss(a - 0.1 * a.grad, b, MASK) < before
    assert paired_loss(a, b - 0.1 * b.grad, MASK) < before
    assert not a.grad[~MASK].any()


def test_size_loss_sees_a_height_that_the_shape_hides_and_gains_nothing_from_empty_sets():
    members = torch.tensor([[0.9, 0.1, 0.8, 0.2]]).log()
    halved = members - math.log(2)
    assert paired_loss(members, halved, MASK[:, :4]).item() == pytest.approx(0, abs=1e-6)
    for fade in (0, 20):
        assert size_loss(members - fade, halved - fade).item() == pytest.approx(math.log(2), 1e-4)


def test_tagging_loss_sums_over_every_valid_tagging():
    logits = torch.randn(2, 9, dtype=torch.float64) * 3
    golds = [[[range(2), range(3, 4), range(7, 9)], [range(4, 6)]], [[range(1, 2)]]]

    def subsets(places):
        return [c for size in range(len(places)) for c in itertools.combinations(places, size + 1)]

    for row, gold, loss in zip(
        logits.sigmoid().tolist(), golds, tagging_loss(logits, golds), strict=True
    ):
        total = 0
        for choice in itertools.product(*map(subsets, gold)):
            inside = {at for places in choice for place in places for at in place}
            total += math.prod(p if at in inside else 1 - p for at, p in enumerate(row))
        assert loss.item() == pytest.approx(-math.log(total))


def test_an_answer_outside_the_support_costs_nothing():
    outcomes = Outcomes(torch.tensor([[0.2, 0.5, 0.3]] * 2).log(), torch.tensor([[1, 2, 1]] * 2))
    assert value_loss(outcomes, torch.tensor([1, 9])).tolist() == pytest.approx([math.log(2), 0])


def test_argument_loss():
    attention = torch.tensor([[0.5, 0.5, 1e-9], [0.8, 0.1, 0.1]]).log()
    assert argument_loss(attention, [[0, 1], [1]], True).tolist() == pytest.approx(
        [0, math.log(10)]
    )
    assert argument_loss(attention, [[0], [1, 2]], False).exp().tolist() == pytest.approx([2, 5])


def test_window_loss():
    positions, alignment = [2, 30, 33], torch.randn(1, 60, 3).log_softmax(-1)
    cells = [(i, j, abs(i - at) <= 15) for i in range(55) for j, at in enumerate(positions)]
    a = alignment[0].exp().tolist()
    masses = [sum(a[i][j] for k, j, near in cells if k == i and near) for i in range(55)]
    outside = [a[i][j] * math.log(a[i][j]) for i, j, near in cells if not near]
    inside = -sum(math.log(mass) for mass in masses if mass) / (len(cells) - len(outside))
    columns = Columns(torch.tensor([positions]), None, torch.ones(1, 3, dtype=torch.bool))
    result = window_loss(alignment, torch.arange(60)[None] < 55, columns, spread_outside=True)
    assert result.item() == pytest.approx(inside + sum(outside) / len(outside), abs=1e-5)


def test_a_count_by_ratio_peaks_at_the_rounded_mean_and_can_raise_an_empty_set():
    log_mean = torch.tensor([0.001, 0.3, 1.4, 1.6, 6.4, 9.9]).log().requires_grad_()
    result = count_by_ratio(log_mean.exp(), spread=1.0, largest=9)
    assert result.log_p.argmax(-1).tolist() == [0, 1, 1, 2, 6, 9]
    result.log_p[0, 2].backward()
    assert log_mean.grad[0] == pytest.approx(10, abs=0.1)
