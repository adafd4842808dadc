"""`project`: from things to what is asked about them, such as from a kick to its kicker."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch

from model.nmn.exact.attention import Attention
from model.nmn.exact.symbolic import transport
from model.nmn.modules.alignment import Aligner
from model.nmn.modules.calls import Calls
from model.nmn.modules.find import HintScorer
from model.nmn.modules.local import LocalProject
from model.nmn.modules.registry import register
from model.paired import NEVER

if TYPE_CHECKING:
    from model.nmn.modules.weights import Modules


@register("project", aligns=True)
def project(modules: Modules, calls: Calls, attention: Attention) -> Attention:
    return modules.variants.project(calls, attention)


@dataclass
class LocalProjection:
    scores: LocalProject
    hinted: HintScorer | None = None

    def __call__(self, calls: Calls, attention: Attention) -> Attention:
        scores = self.scores(calls, attention.log)
        scores = scores + self.hinted(calls) if self.hinted else scores
        return attention.of_scores(scores, calls.mask)


@dataclass
class AlignedProjection:
    """The paper's: every wordpiece hands its weight on to all others."""

    aligner: Aligner

    def __call__(self, calls: Calls, attention: Attention) -> Attention:
        # T x T is the costliest thing here, so each passage is done alone, at its own length.
        by_row = {
            row: places
            for row, group in enumerate(calls.scene.batch.groups)
            if (places := [at for at, asker in enumerate(calls.askers) if asker in group])
        }
        moved = torch.full_like(attention.log, NEVER)
        needed = calls.rows.new_tensor(list(by_row))
        passages = calls.scene.encoded.passages.index_select(0, needed).split(1)
        for on_it, passage in zip(by_row.values(), passages, strict=True):
            chosen, length = needed.new_tensor(on_it), calls.lengths[on_it[0]]
            own = Calls(
                calls.scene, calls.questions[chosen], calls.argument.index_select(0, chosen)
            )
            alignment = self.aligner.align_within(own, passage[:, :length])
            moved[chosen, :length] = transport(attention.log[chosen, :length], alignment)
        return type(attention)(moved, calls.mask)
