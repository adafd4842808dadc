"""Modules that divide. A quotient is rounded, and each learns to how many decimals."""

import torch
from torch import Tensor, nn

from model.nmn.exact import sets, symbolic
from model.nmn.exact.attention import Attention
from model.nmn.exact.symbolic import Outcomes, transport
from model.nmn.modules.assembly import Modules
from model.nmn.modules.calls import Calls
from model.nmn.modules.numbers import arithmetic
from model.nmn.modules.priors import at_least_two
from model.nmn.modules.registry import register

HEAD_START = (0.0, 0.0, 2.0)  # the logits of 0, 1 and 2 decimals
MOST_DECIMALS = 12  # that a code holds


class Quotient(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.decimals = nn.Linear(width, len(HEAD_START))
        nn.init.zeros_(self.decimals.weight)
        self.decimals.bias = nn.Parameter(torch.tensor(HEAD_START))

    def divide(
        self, calls: Calls, top: Outcomes, bottom: Tensor, times: int = 1, least: Tensor | int = 0
    ) -> Outcomes:
        """`times` * top / bottom, to `least` decimals or more. Each is given for top's outcomes."""
        units = calls.scene.batch.units[calls.rows, None]  # [n, 1]
        choice = self.decimals(calls.query).log_softmax(-1)  # [n, 3]
        each = [
            symbolic.quotient(top, bottom, times, torch.as_tensor(least).clamp(min=at), units)
            for at in range(len(HEAD_START))
        ]
        return Outcomes(
            torch.cat([one.log_p + choice[:, at, None] for at, one in enumerate(each)], dim=1),
            torch.cat([one.codes for one in each], dim=1),
        )


@register("mean-num")
class Mean(Quotient):
    def forward(self, modules: Modules, calls: Calls, attention: Attention) -> Outcomes:
        alignment, columns = modules.aligner.align(calls, "numbers", attention)
        present = at_least_two(calls, transport(attention.members().log, alignment))
        sizes = calls.coded(sets.total(present, torch.ones_like(columns.codes)))
        total = sets.total(present, columns.codes)
        # The mean of 1.004 and 1.002 is not 1: it keeps a decimal more than a sum that has any.
        tenths = 10 ** torch.arange(MOST_DECIMALS, device=present.device)
        steps = (calls.scene.batch.units[calls.rows, None, None] // tenths).clamp(min=1)
        decimals = (total.codes[..., None] % steps != 0).sum(-1)
        return self.divide(calls, total, sizes.codes, least=decimals + (decimals > 0))


@register("num-ratio", times=1)
@register("percent-of", times=100)
class Ratio(Quotient):
    def __init__(self, width: int, times: int) -> None:
        super().__init__(width)
        self.times = times

    def forward(self, modules: Modules, calls: Calls, x: Outcomes, y: Outcomes) -> Outcomes:
        top = arithmetic(modules, calls, x, y, sign=0)
        return self.divide(calls, top, _for_each(x, y), self.times)


@register("percent-rise", sign=1)
@register("percent-fall", sign=-1)
class PercentChange(Quotient):
    def __init__(self, width: int, sign: int) -> None:
        super().__init__(width)
        self.sign = sign

    def forward(self, modules: Modules, calls: Calls, new: Outcomes, old: Outcomes) -> Outcomes:
        change = arithmetic(modules, calls, new, old, sign=-1)
        return self.divide(calls, change, _for_each(new, old).abs(), times=100 * self.sign)


def _for_each(x: Outcomes, y: Outcomes) -> Tensor:
    """The codes of y, laid out as the pairs of x and y are: [n, Kx * Ky]."""
    return y.codes.repeat(1, x.codes.shape[1])
