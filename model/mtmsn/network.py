"""The whole baseline: the module network's encoder, with MTMSN's heads."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import torch
from torch import nn
from torch.nn.functional import pad

from model.core.language import MODULES, Node
from model.mtmsn.decoding import decode
from model.mtmsn.heads import LAYERS, Heads, Reading
from model.mtmsn.matching import Matching
from model.nmn.encoder import Encoder
from model.nmn.features import Featurizer
from model.nmn.grammar import Grammar
from model.nmn.network import Prediction
from model.nmn.packing import Columns, Item, Packer
from model.settings import Settings


class MTMSN(nn.Module):
    def __init__(
        self,
        settings: Settings,
        saved_encoder: Path | None = None,
        modules: Iterable[str] = MODULES,
    ) -> None:
        super().__init__()
        self.settings = settings
        self.grammar = Grammar(modules)  # only to choose the module network's training questions
        self.encoder = Encoder(settings, saved_encoder)
        self.matching = Matching(self.encoder.width) if settings.word_overlap else None
        self.heads = Heads(self.encoder.width)
        self.pack = Packer(self.encoder.tokenizer, settings, self.encoder.max_positions)
        self.featurize = Featurizer(self.encoder.tokenizer, settings, self.pack.window)

    @property
    def device(self) -> torch.device:
        return self.heads.start.weight.device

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
        self, items: Sequence[Item], given: Sequence[Node | None] | None = None
    ) -> list[Prediction]:
        """`given` programs are ignored: there is nothing to run them on."""
        return [
            Prediction(answer, None) for answer in decode(self.heads, self.encode(items), items)
        ]
