"""`project`: from things to what is asked about them, such as from a kick to its kicker."""

from torch import nn

from model.encoding.hints import HINTS
from model.nmn.exact.attention import Attention
from model.nmn.modules.alignment import Aligner
from model.nmn.modules.assembly import Modules
from model.nmn.modules.calls import Calls
from model.nmn.modules.find import HintScorer
from model.nmn.modules.local import LocalProject
from model.nmn.modules.registry import register


@register("project")
def project(modules: Modules, calls: Calls, attention: Attention) -> Attention:
    return modules.project(calls, attention, modules.aligner)


class LocalProjection(nn.Module):
    """Scores the input's surroundings, with the reader's guesses if there is a reader."""

    def __init__(self, width: int, size: int, hinted: bool) -> None:
        super().__init__()
        self.scores = LocalProject(width, size, HINTS * hinted)
        self.hints = HintScorer(width) if hinted else None

    def forward(self, calls: Calls, attention: Attention, aligner: Aligner) -> Attention:
        scores = self.scores(calls, attention.log)
        scores = scores + self.hints(calls) if self.hints else scores
        return attention.of_scores(scores, calls.mask)
