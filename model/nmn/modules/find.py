"""`find`: what a string argument names. Its scorers each give a logit [n, T]."""

import torch
from torch import Tensor, nn

from model.encoding.features import NO_STEM
from model.encoding.hints import HINTS, TRUST
from model.nmn.exact.attention import Attention
from model.nmn.modules.alignment import dot_by_row
from model.nmn.modules.assembly import Modules
from model.nmn.modules.calls import Calls
from model.nmn.modules.registry import register
from model.tensors import neighbours

TRUST_SCALE = 0.1  # or a few updates would undo the head start


@register("find")
def find(modules: Modules, calls: Calls) -> Attention:
    first, *others = (score(calls) for score in modules.find.values())
    return modules.attention.of_scores(sum(others, first), calls.mask)


class Similarity(nn.Module):
    """The paper's: a bilinear score between the argument and each wordpiece."""

    def __init__(self, width: int, scale: float) -> None:
        super().__init__()
        self.query, self.scale = nn.Linear(width, width, bias=False), scale
        nn.init.normal_(self.query.weight, std=1 / width)

    def forward(self, calls: Calls) -> Tensor:
        query = self.query(calls.query) * self.scale
        return dot_by_row(query, calls.scene.encoded.passages, calls.rows)


class SharedWords(nn.Module):
    """A bonus at and near the words that the passage shares with the argument."""

    REACH = 8

    def __init__(self) -> None:
        super().__init__()
        distance = torch.arange(-self.REACH, self.REACH + 1).abs()
        self.kernel = nn.Parameter(torch.where(distance == 0, 2.5, 0.6 / distance.sqrt()))

    def forward(self, calls: Calls) -> Tensor:
        batch = calls.scene.batch
        asked = batch.question_stems[calls.questions][:, :, None]  # [n, Q, 1]
        same = (asked == batch.passage_stems[calls.rows][:, None]) & (asked > NO_STEM)  # [n, Q, T]
        weights = calls.argument / calls.argument.amax(-1, keepdim=True)
        held = (weights[:, None] @ same.float()).squeeze(1).clamp(max=1)  # [n, T]
        return neighbours(held[..., None], self.REACH) @ self.kernel


class FewMembers(nn.Module):
    """A bias, so that a set starts with a few members. A distribution would not notice it."""

    def __init__(self) -> None:
        super().__init__()
        self.bias = nn.Parameter(torch.tensor(-7.0))

    def forward(self, calls: Calls) -> Tensor:
        return self.bias


class HintScorer(nn.Module):
    """Follows the reader's guesses, as far as the argument says that they can be trusted."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.trust = nn.Linear(width, HINTS)
        nn.init.zeros_(self.trust.weight)
        self.trust.bias = nn.Parameter(self.trust.bias.new_tensor(TRUST))

    def forward(self, calls: Calls) -> Tensor:
        return (calls.hints @ self.trust(calls.query * TRUST_SCALE)[..., None]).squeeze(-1)
