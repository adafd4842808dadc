"""The `filter` of `paper-small`, which knows a football game's periods by rule.

A learned filter's errors drown the faint reward from which `find` learns to cheat.
"""

import torch
from torch import Tensor, nn

from model.core.text import stem
from model.encoding.features import stem_code
from model.nmn.modules.calls import Calls

_ORDINALS = ("first 1st opening", "second 2nd", "third 3rd", "fourth 4th final")
GATE = 20.0  # the logit of passing, or minus that of failing


class PeriodGate(nn.Module):
    """Passes [n, T] the sentences of the period that the question names, or all without one."""

    def forward(self, calls: Calls) -> Tensor:
        batch = calls.scene.batch
        asked = _quarters(batch.question_stems[calls.questions]).amax(1, keepdim=True)  # [n, 1]
        named = _quarters(batch.passage_stems) * batch.passage_mask  # [B, T]
        places = torch.arange(named.shape[1], device=named.device)
        latest = (places * (named > 0)).float().cummax(1).values  # floats: MPS cannot reduce int64
        latest = latest * batch.passage_mask  # or padding would count as the first sentence
        # A sentence is in the last period that was named before it ends.
        sentences = batch.sentences.clamp(min=0)
        by_sentence = torch.zeros_like(latest).scatter_reduce(1, sentences, latest, "amax")
        during = named.gather(1, by_sentence.gather(1, sentences).long())[calls.rows]
        passes = (asked == 0) | ((during > 0) & (during & asked == during))
        return torch.where(passes, GATE, -GATE)


def _quarters(stems: Tensor) -> Tensor:
    """A bit for each quarter, where a wordpiece begins "second half" or the like: [n, T]."""

    def among(words: str) -> Tensor:
        return torch.isin(stems, stems.new_tensor([stem_code(w, stem) for w in words.split()]))

    def before(words: str) -> Tensor:
        found = among(words)
        return found.roll(-1, 1) | found.roll(-2, 1)  # a hyphen may come between

    first, second, third, fourth = map(among, _ORDINALS)
    quarters = (first + 2 * second + 4 * third + 8 * fourth) * before("quarter period")
    halves = (0b0011 * first + 0b1100 * second) * before("half")
    return quarters | halves | 16 * among("overtime")
