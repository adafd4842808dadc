"""`find`: what a string argument names. Its scorers each give a logit [n, T]."""

from __future__ import annotations

from typing import TYPE_CHECKING

from torch import Tensor, nn

from model.encoding.features import NO_STEM
from model.encoding.hints import HINTS, TRUST
from model.nmn.exact.attention import Attention
from model.nmn.modules.alignment import dot_by_row
from model.nmn.modules.calls import Calls
from model.nmn.modules.registry import register
from model.tensors import neighbours

if TYPE_CHECKING:
    from model.nmn.modules.weights import Modules

OVERLAP_REACH = 8
TRUST_SCALE = 0.1  # or a few updates would undo the head start


@register("find")
def find(modules: Modules, calls: Calls) -> Attention:
    first, *others = (score(calls) for score in modules.variants.find_scorers)
    return modules.variants.attention.of_scores(sum(others, first), calls.mask)


def constant(bias: Tensor, calls: Calls) -> Tensor:
    return bias


def by_vectors(query: nn.Linear, scale: float, calls: Calls) -> Tensor:
    return dot_by_row(query(calls.query) * scale, calls.scene.encoded.passages, calls.rows)


def by_shared_words(kernel: Tensor, calls: Calls) -> Tensor:
    batch = calls.scene.batch
    asked = batch.question_stems[calls.questions][:, :, None]  # [n, Q, 1]
    same = (asked == batch.passage_stems[calls.rows][:, None]) & (asked > NO_STEM)  # [n, Q, T]
    weights = calls.argument / calls.argument.amax(-1, keepdim=True)
    held = (weights[:, None] @ same.float()).squeeze(1).clamp(max=1)  # [n, T]
    return neighbours(held[..., None], OVERLAP_REACH) @ kernel


class HintScorer(nn.Module):
    """Follows the reader's guesses, as far as the argument says that they can be trusted."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.trust = nn.Linear(width, HINTS)
        nn.init.zeros_(self.trust.weight)
        self.trust.bias = nn.Parameter(self.trust.bias.new_tensor(TRUST))

    def forward(self, calls: Calls) -> Tensor:
        return (calls.hints @ self.trust(calls.query * TRUST_SCALE)[..., None]).squeeze(-1)
