"""Modules that keep the part of their input that meets a condition."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from model.nmn.exact import sets
from model.nmn.exact.attention import Attention
from model.nmn.exact.symbolic import Outcomes
from model.nmn.modules.alignment import dot_by_row
from model.nmn.modules.calls import Calls
from model.nmn.modules.registry import register

if TYPE_CHECKING:
    from model.nmn.modules.weights import Modules


@register("filter")
def filter_by_words(modules: Modules, calls: Calls, attention: Attention) -> Attention:
    return attention.narrowed(logsigmoid(modules.variants.filter_gate(calls)))


@register("filter-num-gt", aligns=True, relation=torch.gt)
@register("filter-num-ge", aligns=True, relation=torch.ge)
@register("filter-num-lt", aligns=True, relation=torch.lt)
@register("filter-num-le", aligns=True, relation=torch.le)
def filter_by_number(
    modules: Modules, calls: Calls, attention: Attention, bound: Outcomes, relation: sets.Relation
) -> Attention:
    alignment, columns = modules.aligner.align(calls, "numbers", attention)
    passes = sets.log_holds(columns.codes, relation, bound)  # [n, K]
    return attention.narrowed((alignment + passes[:, None]).logsumexp(-1))


@dataclass
class SentenceGate:
    """The paper's logit [n, T] of each wordpiece's sentence passing, read alone."""

    linear: nn.Linear

    def __call__(self, calls: Calls) -> Tensor:
        # w . [q; s; q * s] is linear in s, the sum of a sentence's first and last vectors.
        on_query, on_sentence, on_product = self.linear.weight.view(3, -1)
        direction = on_sentence + on_product * calls.query
        scores = dot_by_row(direction, calls.scene.encoded.passages, calls.rows)  # [n, T]
        sentences = calls.scene.batch.sentences[calls.rows].masked_fill(~calls.mask, 2**31)
        first = torch.searchsorted(sentences, sentences)
        last = torch.searchsorted(sentences, sentences, right=True) - 1
        offset = calls.query @ on_query + self.linear.bias  # [n]
        return scores.gather(1, first) + scores.gather(1, last) + offset[:, None]
