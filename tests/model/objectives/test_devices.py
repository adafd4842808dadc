"""What an update asks of a device."""

import pytest
import torch
from helpers import ROOT
from lessons import objective_of
from torch.nn.utils.rnn import PackedSequence
from torch.utils._python_dispatch import TorchDispatchMode

from model.core.versions import Version
from model.objectives.preparation import build_examples


class WithoutIntegerReductions(TorchDispatchMode):
    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        assert "scatter_reduce" not in str(func) or args[0].is_floating_point(), "MPS has none"
        return func(*args, **kwargs or {})


@pytest.mark.parametrize("preset", ["quick", "paper"])
def test_the_losses_never_wait_for_the_device(make_network, monkeypatch, preset):
    """The meta device holds no values, so any read of one raises."""
    version, network = Version.open(ROOT / "tests/released/format-3/version"), make_network(preset)
    tables = version.passages(), version.questions(), version.pairs(), version.marks()
    examples, _ = build_examples(network, *tables)
    by_module = {step.module: e for e in examples for step in e.question.steps}
    batch = list(dict.fromkeys(by_module.values()))
    assert {"count", "spans", "project"} <= by_module.keys()
    monkeypatch.setattr(torch, "autocast", lambda *_: torch.enable_grad())
    # On the meta device a GRU is slow Python, and all that matters here is around it.
    monkeypatch.setattr(torch.nn.GRU, "forward", _shape_of_gru)
    # Weights keep their identity, as they do on the way to a GPU.
    monkeypatch.setattr(torch.__future__, "_swap_module_params_on_conversion", True)
    objective = objective_of(network).train().to("meta")
    with WithoutIntegerReductions():
        terms = objective(batch, objective.totals(batch))
    assert all(term.is_meta for term in terms.values())


def _shape_of_gru(gru, inputs):
    packed = isinstance(inputs, PackedSequence)
    data = inputs.data if packed else inputs
    states = data.new_empty(*data.shape[:-1], gru.hidden_size * (1 + gru.bidirectional))
    return inputs._replace(data=states) if packed else states, None
