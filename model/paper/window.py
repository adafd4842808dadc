"""The window loss, which asks a wordpiece to align with what stands near it."""

import re
from dataclasses import dataclass

from torch import Tensor

from model.encoding.packing import Columns
from model.nmn.exact.attention import Attention
from model.nmn.execution.trace import Trace
from model.nmn.modules.alignment import Aligner, offsets
from model.nmn.modules.calls import Calls
from model.objectives.examples import TrainingBatch
from model.tensors import masked

WINDOW = 15
# The modules that align. The loss is a mean over the programs that call one.
_ALIGNING = re.compile(
    r"project|find-(num|date)|(max|min|sum|filter|top|bottom|mean)-num|(num|date)-compare"
    r"|(time|month|day)-diff"
)


class WindowedAligner(Aligner):
    def align(self, calls: Calls, kind: str, *attentions: Attention) -> tuple[Tensor, Columns]:
        alignment, columns = super().align(calls, kind, *attentions)
        if calls.scene.training:
            loss = window_loss(alignment, calls.mask, columns, spread_outside=True)
            calls.add_loss("window", loss)
        return alignment, columns


@dataclass
class WindowTerm:
    weight: float

    def __call__(self, batch: TrainingBatch, trace: Trace) -> Tensor | float:
        programs = batch.totals.programs
        aligning = sum(any(_ALIGNING.search(step.module) for step in steps) for steps in programs)
        return batch.side_loss("window") * (self.weight / max(aligning, 1))


def window_loss(alignment: Tensor, mask: Tensor, columns: Columns, spread_outside: bool) -> Tensor:
    """Ask each wordpiece to align within 15 of itself: [n], for an alignment [n, T, K]."""
    real = mask[:, :, None] & columns.mask[:, None]
    near = offsets(columns.positions, mask.shape[1]).abs() <= WINDOW
    inside, outside = real & near, real & ~near
    mass = masked(alignment, inside).logsumexp(-1) * inside.any(-1)  # [n, T]
    loss = -mass.sum(-1) / inside.sum((1, 2)).clamp(min=1)
    if not spread_outside:
        return loss
    negative_entropy = (alignment.exp() * alignment * outside).sum((1, 2))
    return loss + negative_entropy / outside.sum((1, 2)).clamp(min=1)
