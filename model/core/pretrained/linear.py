"""Faster linear layers for a CPU, where they take most of a transformer's time."""

from copy import deepcopy

import torch
from torch import Tensor, nn

LARGEST = 127
NARROWEST = 256  # outputs; a smaller layer would gain no speed, and in int8 lose precision


def _rounded(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Each row [n, K] as int8, and its scale [n, 1]. So no row depends on another."""
    scale = rows.abs().amax(-1, keepdim=True).float().clamp_(min=1e-8) / LARGEST
    return (rows / scale).round_().to(torch.int8), scale


class OneDnnLinear(nn.Linear):
    """torch gives fp32 products to MKL, which runs at under half of oneDNN's speed on AMD."""

    def forward(self, inputs: Tensor) -> Tensor:
        training = torch.is_grad_enabled() or torch.is_autocast_enabled("cpu")
        if training or not inputs.is_cpu or inputs.dtype != torch.float32:
            return super().forward(inputs)
        return super().forward(inputs.to_mkldnn()).to_dense()


def use_onednn(model: nn.Module) -> None:
    for layer in model.modules() if torch.backends.mkldnn.is_available() else ():
        if type(layer) is nn.Linear and layer.out_features >= NARROWEST:
            layer.__class__ = OneDnnLinear


class Int8Linear(nn.Module):
    """torch's own quantisation is being removed, and torchao's pays only if it is compiled."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight, self.scale = (part.T.contiguous() for part in _rounded(layer.weight.detach()))
        self.bias = torch.zeros(()) if layer.bias is None else layer.bias.detach().float()

    def forward(self, inputs: Tensor) -> Tensor:
        rows, scale = _rounded(inputs.flatten(0, -2))
        sums = torch._int_mm(rows, self.weight).float().mul_(scale)
        outputs = torch.addcmul(self.bias, sums, self.scale, out=sums)
        return outputs.view(*inputs.shape[:-1], -1).to(inputs.dtype)


def quantised(model: nn.Module) -> nn.Module:
    """A copy, which shares all other weights with the model."""
    copy = deepcopy(model, {id(weight): weight for weight in model.parameters()})
    for parent in list(copy.modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, nn.Linear) and layer.out_features >= NARROWEST:
                setattr(parent, name, Int8Linear(layer))
    return copy
