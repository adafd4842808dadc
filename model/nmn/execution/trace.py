"""What the nodes of a batch's programs gave."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from model.nmn.exact.attention import Attention
from model.nmn.exact.symbolic import Outcomes
from model.nmn.modules.calls import Key
from model.tensors import NEVER

Value = Attention | Tensor | Outcomes  # a bare tensor holds tag logits, or a note


class Trace:
    def __init__(self) -> None:
        self._outputs: list[Value] = []  # one entry a module call
        self._places: dict[Key, tuple[int, int]] = {}
        self.notes: dict[tuple[str, int], Trace] = defaultdict(Trace)  # as in `Calls.note`

    def __contains__(self, key: Key) -> bool:
        return key in self._places

    def add(self, keys: Sequence[Key], output: Value) -> None:
        self._places |= {key: (len(self._outputs), row) for row, key in enumerate(keys)}
        self._outputs.append(output)

    def read(self, keys: Sequence[Key]) -> Any:
        """The outputs of nodes of one type, stacked in order."""
        places = [self._places[key] for key in keys]
        parts = {call: _tensors(self._outputs[call]) for call, _ in places}
        starts, total = {}, 0
        for call, tensors in parts.items():
            starts[call], total = total, total + len(tensors[0])
        columns, kind = list(zip(*parts.values(), strict=True)), type(self._outputs[places[0][0]])
        rows = [starts[call] + row for call, row in places]
        index = torch.tensor(rows, device=columns[0][0].device)
        stacked = [_select(column, index, fill) for column, fill in zip(columns, (NEVER, 0))]  # noqa: B905
        return kind(*stacked) if len(stacked) > 1 else stacked[0]

    def gather(self, keys: Sequence[Key]) -> Any:
        """As `read`, but an attention is its log weights [n, T]."""
        value = self.read(keys)
        return value.log if isinstance(value, Attention) else value


def _tensors(value: Value) -> tuple[Tensor, ...]:
    if isinstance(value, Attention):
        return value.log, value.mask
    return value if isinstance(value, Outcomes) else (value,)


def _select(parts: Sequence[Tensor], rows: Tensor, fill: float) -> Tensor:
    if len(parts) == 1:
        return parts[0].index_select(0, rows)
    width = max(part.shape[1] for part in parts)
    widened = [pad(part, (0, width - part.shape[1]), value=fill) for part in parts]
    return torch.cat(widened).index_select(0, rows)
