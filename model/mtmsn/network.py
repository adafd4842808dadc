"""The whole baseline: the module network's encoder, with MTMSN's heads."""

from collections.abc import Sequence

import torch
from torch.nn.functional import pad

from model.base import BaseNetwork, Prediction
from model.core.language import Node
from model.encoding.encoder import Encoder
from model.encoding.features import TextRules
from model.encoding.packing import Columns, Item
from model.mtmsn.decoding import decode
from model.mtmsn.heads import LAYERS, Heads, Reading
from model.mtmsn.matching import Matching
from model.settings import Settings


class MTMSN(BaseNetwork):
    def __init__(self, settings: Settings, encoder: Encoder, rules: TextRules) -> None:
        super().__init__(settings, encoder, rules)
        self.matching = Matching(self.encoder.width) if settings.word_overlap else None
        self.heads = Heads(self.encoder.width)

    def encode(self, items: Sequence[Item]) -> Reading:
        batch = self.pack(items, self.device)
        layers = self.encoder.top_layers(batch, LAYERS)
        passages = [layer.passages.index_select(0, batch.rows) for layer in layers]  # [N, T, H]
        if self.matching:
            matches = self.matching(batch, passages[-1], layers[-1].questions)
            passages = [vectors + matches for vectors in passages]
        in_question, in_passage = batch.question_mask, batch.passage_mask[batch.rows]
        passage_start = in_question.shape[1]
        positions, codes, mask = (column[batch.rows] for column in batch.numbers)
        return Reading(
            [
                torch.cat([layer.questions, vectors], 1)
                for layer, vectors in zip(layers, passages, strict=True)
            ],
            layers[-1].summaries,
            pad(in_question, (0, in_passage.shape[1])),
            pad(in_passage, (passage_start, 0)),
            Columns(positions + passage_start, codes, mask),
        )

    @torch.inference_mode()
    def predict(
        self,
        items: Sequence[Item],
        given: Sequence[Node | None] = (),
        inspected: bool = False,
        typed: bool = False,
        hinted: bool = True,
    ) -> list[Prediction]:
        answers = decode(self.heads, self.encode(items), items)
        return list(map(Prediction, items, answers))
