"""The paired objective on its own."""

import math

import pytest
import torch
from torch.distributions import Categorical, kl_divergence

from model.paired import cosine_distance, jensen_shannon, paired_loss, squared_error, symmetric_kl

AGREEMENTS = (symmetric_kl, jensen_shannon, squared_error, cosine_distance)


@pytest.fixture
def outputs():
    return torch.randn(2, 3, 5, generator=torch.Generator().manual_seed(0)).unbind()


def test_each_agreement_is_its_textbook_form(outputs):
    a, b = outputs
    p, q = Categorical(logits=a), Categorical(logits=b)
    middle = Categorical((p.probs + q.probs) / 2)
    expected = (
        kl_divergence(p, q) + kl_divergence(q, p),
        (kl_divergence(p, middle) + kl_divergence(q, middle)) / 2,
        ((a - b) ** 2).mean(-1),
        1 - (a * b).sum(-1) / a.norm(dim=-1) / b.norm(dim=-1),
    )
    for agreement, losses in zip(AGREEMENTS, expected, strict=True):
        torch.testing.assert_close(paired_loss(a, b, agreement=agreement, reduction="none"), losses)


@pytest.mark.parametrize("agreement", AGREEMENTS)
def test_what_is_masked_out_changes_nothing_and_gets_no_gradient(outputs, agreement):
    expected = paired_loss(*(side[:2, :3] for side in outputs), agreement=agreement)
    a, b = (side.clone() for side in outputs)
    a[:, 3:], b[:, 3:], b[2] = math.nan, -math.inf, math.nan
    masks = {"mask": torch.arange(5) < 3, "paired": torch.tensor([1, 1, 0])}
    loss = paired_loss(a.requires_grad_(), b.requires_grad_(), agreement=agreement, **masks)
    loss.backward()
    torch.testing.assert_close(loss, expected)
    for side in (a, b):
        assert side.grad[:2, :3].all() and side.grad.count_nonzero() == 6


def test_impossible_outcomes_in_half_precision_stay_finite():
    a = torch.tensor([[0, -math.inf, -math.inf]], dtype=torch.half, requires_grad=True)
    loss = paired_loss(a, a.detach().roll(1))
    loss.backward()
    assert loss.item() == pytest.approx(2 * math.log(1e20)) and a.grad.isfinite().all()


def test_inner_dimensions_are_summed_and_no_pairs_cost_nothing(outputs):
    a, b = outputs
    torch.testing.assert_close(paired_loss(a[None], b[None]), paired_loss(a, b, reduction="sum"))
    assert paired_loss(a, b, paired=torch.zeros(3)) == paired_loss(a[:0], b[:0]) == 0


def test_outputs_that_would_broadcast_are_refused(outputs):
    with pytest.raises(ValueError, match=r"not \[3, 5\] and \[1, 5\]"):
        paired_loss(outputs[0], outputs[1][:1])
