"""A pretrained transformer that reads packs."""

from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer

from model.core.devices import quiet_transformers, uses_bf16
from model.core.errors import InputError
from model.core.pretrained import loading, model_revision
from model.encoding import attention  # noqa: F401  # registers itself
from model.encoding.packing import Batch
from model.settings import EncoderSettings

# Architectures with absolute positions, which packing relies on, and their first position.
_FIRST_POSITION = {"bert": 0, "distilbert": 0, "electra": 0, "roberta": 2, "xlm-roberta": 2}
_DROPOUTS = ("hidden_dropout_prob", "attention_probs_dropout_prob", "dropout", "attention_dropout")


class Encoded(NamedTuple):
    passages: Tensor  # [B, T, H]
    questions: Tensor  # [N, Q, H]
    summaries: Tensor  # [N, H] each question's [CLS]


class Encoder(nn.Module):
    def __init__(self, settings: EncoderSettings, saved: Path | None = None) -> None:
        """Start from `settings.encoder`, or without weights from a folder that `save` wrote."""
        super().__init__()
        quiet_transformers()
        name = str(saved or settings.encoder)
        if not saved:
            model_revision(name)
        with loading(name):
            config = AutoConfig.from_pretrained(name, trust_remote_code=False)
            if config.model_type not in _FIRST_POSITION:
                raise InputError(
                    f"encoder '{name}': its architecture is {config.model_type}; "
                    f"choose one of {', '.join(_FIRST_POSITION)}"
                )
            config.update({k: settings.encoder_dropout for k in _DROPOUTS if hasattr(config, k)})
            options = {
                "attn_implementation": "packed",
                "dtype": torch.float32,
                "trust_remote_code": False,
            }
            self.tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self.transformer = (
                AutoModel.from_config(config, **options)
                if saved
                else AutoModel.from_pretrained(name, config=config, **options)
            )
        self.transformer.pooler = None
        self.precision = settings.precision
        self.width: int = config.hidden_size
        self.first_position = _FIRST_POSITION[config.model_type]
        self.max_positions: int = config.max_position_embeddings - self.first_position
        self.token_types: int = getattr(config, "type_vocab_size", 0)
        self.transformer.embeddings.requires_grad_(settings.train_embeddings)
        layers = next(m for m in self.transformer.modules() if isinstance(m, nn.ModuleList))
        layers[: int(settings.frozen_share * len(layers))].requires_grad_(False)

    def save(self, folder: Path) -> None:
        """Write everything but the weights."""
        self.tokenizer.save_pretrained(folder)
        self.transformer.config.save_pretrained(folder)

    def read(self, batch: Batch) -> Tensor:
        """The transformer alone: [L, H]."""
        return self._transform(batch).last_hidden_state.squeeze(0).float()

    def forward(self, batch: Batch) -> Encoded:
        return _unpacked(self.read(batch), batch)

    def top_layers(self, batch: Batch, count: int) -> list[Encoded]:
        """The last layers' outputs, lowest first. A shallower encoder repeats its embeddings."""
        states = self._transform(batch, output_hidden_states=True).hidden_states
        top = [states[max(at, 0)] for at in range(len(states) - count, len(states))]
        return [_unpacked(state.squeeze(0).float(), batch) for state in top]

    def _transform(self, batch: Batch, **options: Any) -> Any:
        inputs = {
            "input_ids": batch.token_ids,
            "position_ids": batch.positions + self.first_position,
        }
        if self.token_types:
            inputs["token_type_ids"] = batch.token_types.clamp(max=self.token_types - 1)
        device = batch.token_ids.device
        with torch.autocast(device.type, torch.bfloat16, uses_bf16(self.precision, device)):
            sequence = {name: values[None] for name, values in inputs.items()}
            return self.transformer(**sequence, packs=batch.packs, **options)


def _unpacked(vectors: Tensor, batch: Batch) -> Encoded:
    questions = nn.functional.embedding(batch.question_index, vectors)  # [N, 1 + Q, H]
    passages = nn.functional.embedding(batch.passage_index, vectors)
    return Encoded(passages, questions[:, 1:], questions[:, 0])
