"""A frozen reader's guesses as features of a passage's wordpieces.

The reader sees question and passage together, which shared encoding never does. It is not trained,
so each of its answers is worked out once and kept.
"""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from model.cache import Memo
from model.core.errors import InputError
from model.core.files import digest
from model.core.pretrained.hub import model_revision
from model.core.pretrained.reader import ANSWER_TOKENS, Guess, SpanReader
from model.encoding.features import PassagePieces
from model.settings import EncoderSettings

FOLDER = "reader"
# Whether a wordpiece is in some guess, is in the best one, starts one, and ends one.
HINTS = 4
TRUST = (1.0, 3.0, 0.0, 0.0)  # the logits that each adds before training
FAINT = 0.05  # chances below this hardly show


class Query(NamedTuple):
    text: str
    characters: int  # of the passage that the reader is shown
    longest: int = ANSWER_TOKENS


class Hinter:
    def __init__(self, name: str | Path) -> None:
        self.name, self.reader, self.memo = name, SpanReader(name, "cpu"), Memo("guesses")

    @classmethod
    def of(cls, settings: EncoderSettings, saved: Path | None) -> "Hinter | None":
        if settings.reader == "none":
            return None
        if saved:
            if not (saved / FOLDER).is_dir():
                raise InputError(f"{saved}: damaged: it has no {FOLDER}")
            return cls(saved / FOLDER)
        try:
            model_revision(settings.reader_name)
        except InputError as error:
            raise InputError(f"{error}; to do without it, --set reader=none") from error
        return cls(settings.reader_name)

    def save(self, folder: Path) -> None:
        self.reader.tokenizer.save_pretrained(folder / FOLDER)
        self.reader.model.save_pretrained(folder / FOLDER)

    def guesses(
        self, query: Query, passage: str, device: torch.device, precision: str
    ) -> list[Guess]:
        self.reader.device, self.reader.precision = device, precision
        key = digest([self.reader.identity, self.reader.arithmetic, query, passage])
        read = partial(self.reader.read, query.text, passage, query.characters, query.longest)
        return [Guess(*row) for row in self.memo(key, read)]


def hint_features(guesses: list[Guess], passage: PassagePieces) -> Tensor:
    """[the passage's length, HINTS]"""
    hints = np.zeros((len(passage), HINTS), np.float32)  # torch is slower at such small writes
    for rank, (start, end, chance, _) in enumerate(guesses):
        if pieces := passage.covering((start, end)):
            hints[pieces.start : pieces.stop, 0] += chance
            hints[pieces.start : pieces.stop, 1] += chance * (rank == 0)
            hints[[pieces[0], pieces[-1]], [2, 3]] += chance
    return torch.from_numpy(np.hstack([np.log1p(hints[:, :1] / FAINT), hints[:, 1:] ** 0.25]))
