"""`find`: what a string argument names. Its scorers each give a logit [n, T]."""

import torch
from torch import Tensor, nn

from model.encoding.features import NO_STEM
from model.encoding.hints import HINTS, TRUST
from model.nmn.exact.attention import Attention
from model.nmn.modules.alignment import dot_by_row
from model.nmn.modules.assembly import Modules
from model.nmn.modules.calls import DOUBT, Calls
from model.nmn.modules.registry import register
from model.tensors import masked, neighbours

TRUST_SCALE = 0.1  # or a few updates would undo the head start


@register("find")
def find(modules: Modules, calls: Calls) -> Attention:
    first, *others = (score(calls) for score in modules.find.values())
    scores = sum(others, first)
    if modules.doubt:
        calls.note(DOUBT, modules.doubt(calls, scores))
    return modules.attention.of_scores(scores, calls.mask)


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


class Doubt(nn.Module):
    """Whether a `find` has nothing to find: a logit [n, 1].

    The reader says so when its best guess has no lead over "no answer". It says that of many hard
    questions too, so how far it is believed depends on the question.
    """

    FIRST_WEIGHTS = (-3.0, 0.0, -2.0, -0.5)  # of 1, having asked, the lead and the step's own peak
    SPREAD = 5.0  # of those two, in logits

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weights = nn.Linear(2 * width, len(self.FIRST_WEIGHTS))
        nn.init.zeros_(self.weights.weight)
        self.weights.bias = nn.Parameter(torch.tensor(self.FIRST_WEIGHTS))

    def forward(self, calls: Calls, scores: Tensor) -> Tensor:
        asked = (calls.scene.guesses.get(key) for key in calls.keys)
        rows = [(1, 1, each[0].lead / self.SPREAD) if each else (1, 0, 0) for each in asked]
        peak = masked(scores.detach(), calls.mask).amax(-1, keepdim=True) / self.SPREAD
        signs = torch.cat([scores.new_tensor(rows), peak], dim=-1)  # [n, 4]
        question = torch.cat([calls.query, calls.scene.encoded.summaries[calls.questions]], dim=-1)
        return (self.weights(question * TRUST_SCALE) * signs).sum(-1, keepdim=True)
