"""The CPU's way of running a two-way GRU, against torch's own."""

import pytest
import torch

from model.paper.recurrence import packed_states, side_by_side_states


@pytest.mark.parametrize("lengths", [[9], [9, 9], [4, 9, 1]])
def test_states_and_gradients_are_torchs(lengths):
    torch.manual_seed(0)
    gru = torch.nn.GRU(4, 5, 3, batch_first=True, bidirectional=True, dropout=0.2).eval()
    inputs = torch.randn(len(lengths), 9, 4, requires_grad=True)
    mask = torch.arange(9) < torch.tensor(lengths)[:, None]

    def with_gradients(states):
        return states[mask], *torch.autograd.grad(
            states[mask].square().sum(), [inputs, *gru.parameters()]
        )

    torch.testing.assert_close(
        with_gradients(side_by_side_states(gru, inputs, mask)),
        with_gradients(packed_states(gru, inputs, lengths)),
    )


def test_dropout_acts_between_layers_in_training():
    torch.manual_seed(0)
    inputs, mask = torch.randn(1, 9, 4), torch.ones(1, 9, dtype=torch.bool)
    gru = torch.nn.GRU(4, 5, 2, batch_first=True, bidirectional=True, dropout=0.5)
    first, second = (side_by_side_states(gru, inputs, mask) for _ in range(2))
    assert not torch.equal(first, second)
