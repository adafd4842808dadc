"""Telling each passage wordpiece how well the text around it matches the question.

The module network's `find` has word overlap too. Without it the comparison would be unfair, above
all under shared encoding, where the passage's vectors know nothing of the question.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, normalize

from model.encoding.features import NO_STEM
from model.encoding.packing import Batch

REACH = 10  # wordpieces to either side
CHANNELS = 32


class Matching(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.nearby = nn.Conv1d(2, CHANNELS, 2 * REACH + 1, padding=REACH)
        self.project = nn.Linear(CHANNELS + 4, width)

    def forward(self, batch: Batch, passages: Tensor, questions: Tensor) -> Tensor:
        """From vectors [N, T, H] and [N, Q, H], what to add to the passage's: [N, T, H]."""
        stems, sentences = batch.passage_stems[batch.rows], batch.sentences[batch.rows]  # [N, T]
        shared = (stems[..., None] == batch.question_stems[:, None]).any(-1) & (stems > NO_STEM)
        cosines = normalize(passages, dim=-1) @ normalize(questions, dim=-1).mT  # [N, T, Q]
        nearest = torch.where(batch.question_mask[:, None], cosines, -1).amax(-1)
        mask = batch.passage_mask[batch.rows][..., None]
        marks = torch.stack([shared.float(), nearest], -1) * mask  # [N, T, 2]
        together = (sentences[..., None] == sentences[:, None]).float()  # [N, T, T]
        in_sentence = together @ marks / together.sum(-1, keepdim=True).sqrt()
        nearby = gelu(self.nearby(marks.mT)).mT
        return self.project(torch.cat([marks, in_sentence, nearby], -1))
