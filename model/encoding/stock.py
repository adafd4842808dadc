"""Joint encoding by any Hugging Face encoder, called just as its tokenizer would have it."""

from collections import defaultdict
from itertools import groupby
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from model.core.errors import InputError
from model.encoding.layouts import Block, Ids, Layout, Places, Tokens
from model.encoding.packed import FIRST_POSITION
from model.encoding.packing import LENGTH_STEP, Batch
from model.settings import EncoderSettings

_QUESTION, _WINDOW = range(2)  # as a tokenizer numbers a pair of texts
_POSITION_OFFSET = 2  # RoBERTa's relatives leave their first positions unused
_USUAL_POSITIONS = 512


class _PairLayout(Layout):
    """Each window follows its own copy of the question. The first copy's vectors are used."""

    def __init__(self, tokenizer: Any, settings: EncoderSettings, max_positions: int) -> None:
        super().__init__(tokenizer, settings, max_positions)
        pair = tokenizer("a", "a", return_token_type_ids=True)
        pieces = zip(pair.sequence_ids(), pair["input_ids"], pair["token_type_ids"], strict=True)
        # Stretches of the tokenizer's own pattern: which text (None: special tokens), ids and type.
        self.pattern = [
            (text, [token for _, token, _ in stretch], token_type)
            for (text, token_type), stretch in groupby(pieces, lambda piece: piece[::2])
        ]
        self.window = max_positions - settings.question_tokens - pair.sequence_ids().count(None)

    def add(self, tokens: Tokens, windows: list[Ids], questions: list[Ids]) -> list[Places]:
        [question], passage, asked = questions, [], []
        for window in windows:
            start, texts = len(tokens.ids), {_QUESTION: question, _WINDOW: window}
            places = {
                text: tokens.append(texts.get(text, special), len(tokens.ids) - start, token_type)
                for text, special, token_type in self.pattern
            }
            tokens.packs.append([Block(len(tokens.ids) - start, slice(None), None)])
            passage += places[_WINDOW]
            asked.append([start, *places[_QUESTION]])
        return [passage, asked[0]]


class StockReading:
    def __init__(self, name: str, config: Any, tokenizer: Any, encoding: str) -> None:
        if encoding == "shared":
            raise InputError(
                f"encoder '{name}': shared encoding cannot run {config.model_type}, only "
                f"{', '.join(FIRST_POSITION)}; use --encoding joint"
            )
        if not tokenizer.is_fast:
            raise InputError(f"encoder '{name}': its tokenizer cannot say where a wordpiece stands")
        self.name, self.length_step = name, LENGTH_STEP
        self.layout: type[Layout] = _PairLayout
        self.options: dict[str, Any] = {}
        positions = getattr(config, "max_position_embeddings", 0) - _POSITION_OFFSET
        positions = positions if positions > 0 else _USUAL_POSITIONS
        self.max_positions = min(positions, tokenizer.model_max_length)
        self.padding = tokenizer.pad_token_id or 0

    @torch.no_grad()
    def prepare(self, model: Any) -> Any:
        """Tries the model, since a configuration tells neither of these things."""
        model = model.get_encoder() if model.config.is_encoder_decoder else model

        def first_vector(ids: list[int], padding: int = 0) -> Tensor:
            row = torch.tensor([ids + [self.padding] * padding])
            mask = torch.tensor([[1] * len(ids) + [0] * padding])
            return model.eval()(input_ids=row, attention_mask=mask).last_hidden_state[0, 0]

        usual = first_vector([5, 6, 7, 8])
        if torch.equal(usual, first_vector([5, 9, 9, 9])):
            raise InputError(f"encoder '{self.name}': is a decoder, which reads only to the left")
        if not torch.allclose(usual, first_vector([5, 6, 7, 8], padding=12), atol=1e-4):
            self.length_step = 1  # it reads its padding, so it gets none
        return model

    def __call__(
        self, transformer: Any, batch: Batch, inputs: dict[str, Tensor], every_layer: bool
    ) -> list[Tensor]:
        """From inputs [L] to vectors [L, H]. Rows of about one length are padded together."""
        sizes = [block.size for [block] in batch.packs]
        inputs = inputs | {"attention_mask": torch.ones_like(batch.token_ids)}
        rows = {name: values.split(sizes) for name, values in inputs.items()}
        groups, read = defaultdict(list), {}
        for row, size in enumerate(sizes):
            groups[size // self.length_step].append(row)
        for group in groups.values():
            padded = {
                name: pad_sequence(
                    [values[row] for row in group], True, self.padding * (name == "input_ids")
                )
                for name, values in rows.items()
            }
            output = transformer(**padded, output_hidden_states=every_layer)
            states = [
                state.unbind() for state in output.hidden_states or [output.last_hidden_state]
            ]
            for at, row in enumerate(group):
                read[row] = [state[at][: sizes[row]] for state in states]
        return [
            torch.cat(layer) for layer in zip(*(read[row] for row in sorted(read)), strict=True)
        ]
