"""A pretrained transformer that reads batches."""

from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer

from model.core.errors import InputError
from model.core.pretrained.devices import quiet_transformers, uses_bf16
from model.core.pretrained.hub import load, load_whole, loading, model_revision
from model.core.pretrained.linear import use_onednn
from model.encoding.hints import Hinter
from model.encoding.packed import FIRST_POSITION, PackedReading, through
from model.encoding.packing import Batch
from model.encoding.stock import StockReading
from model.settings import EncoderSettings


class Encoded(NamedTuple):
    passages: Tensor  # [B, T, H]
    questions: Tensor  # [N, Q, H]
    summaries: Tensor  # [N, H] each question's [CLS]


class Encoder(nn.Module):
    def __init__(
        self,
        settings: EncoderSettings,
        saved: Path | None = None,
        hinted: bool = False,
        width: int = 0,
    ) -> None:
        """Start from `settings.encoder`, or without weights from a folder that `save` wrote.

        Given a `width`, it gives a learned mix of its middle layer and its last, at most so wide.
        A reader's last layer has kept little but where the answer is.
        """
        super().__init__()
        name = str(saved or settings.encoder)
        if not saved:
            model_revision(name)
        config, self.tokenizer = load(AutoConfig, name), load(AutoTokenizer, name)
        with loading(name), quiet_transformers():
            if kept := settings.encoder_layers:
                config.num_hidden_layers = min(kept, config.num_hidden_layers)
            kind = PackedReading if config.model_type in FIRST_POSITION else StockReading
            self.reading = kind(name, config, self.tokenizer, settings.encoding)
            rates = [k for k, v in vars(config).items() if "dropout" in k and type(v) is float]
            config.update(dict.fromkeys(rates, settings.encoder_dropout))
            options = {"dtype": torch.float32} | self.reading.options
            self.transformer = self.reading.prepare(
                AutoModel.from_config(config, trust_remote_code=False, **options)
                if saved
                else load_whole(AutoModel, name, config=config, **options)
            )
        parts = list(self.transformer.modules())
        if any(getattr(part, "is_causal", False) for part in parts):
            raise InputError(f"encoder '{name}': is a decoder, which reads only to the left")
        self.config, self.precision = config, settings.precision
        self.width = min(width or config.hidden_size, config.hidden_size)
        self.mix = nn.Linear(2 * config.hidden_size, self.width) if width else None
        self.max_positions: int = self.reading.max_positions
        embeddings = getattr(self.transformer, "embeddings", None)
        embeddings = embeddings or self.transformer.get_input_embeddings()
        embeddings.requires_grad_(settings.train_embeddings)
        layers = next(part for part in parts if isinstance(part, nn.ModuleList))
        if settings.adapter_rank:
            _adapt(layers.requires_grad_(False)[len(layers) // 3 :], settings.adapter_rank)
        use_onednn(layers)
        count = int(settings.frozen_share * len(layers))
        layers[:count].requires_grad_(False)
        self.frozen_layers, self.trained_layers = list(layers[:count]), list(layers[count:])
        # Whether the frozen layers give the same for a text in every batch of a run.
        projects = hasattr(self.transformer, "embeddings_project")  # a small ELECTRA's is trained
        varies = settings.train_embeddings or projects or settings.encoder_dropout > 0 or width
        self.repeats_itself = count > 0 and settings.encoding == "shared" and not varies
        self.hinter = Hinter.of(settings, saved) if hinted else None

    def save(self, folder: Path) -> None:
        """Write everything but the weights that are trained."""
        if self.hinter:
            self.hinter.save(folder)
        self.tokenizer.save_pretrained(folder)
        self.config.save_pretrained(folder)

    def read(self, batch: Batch) -> Tensor:
        """The transformer alone: [L, H]."""
        return self._states(batch, every_layer=False)[-1].float()

    def read_frozen(self, batch: Batch) -> Tensor:
        """The frozen layers alone: [L, H]."""
        assert isinstance(self.reading, PackedReading)
        with self._autocast(batch):
            embedded = self.reading.embed(self.transformer, batch, self._inputs(batch))
            return through(self.frozen_layers, embedded, batch)

    def forward(self, batch: Batch, frozen: Tensor | None = None) -> Encoded:
        """Given what `read_frozen` gives, only the layers above it are run."""
        if self.mix:
            states = self._states(batch, every_layer=True)
            with self._autocast(batch):
                mixed = self.mix(torch.cat([states[len(states) // 2], states[-1]], dim=-1))
            return _unpacked(mixed.float(), batch)
        if frozen is None:
            return _unpacked(self.read(batch), batch)
        with self._autocast(batch):
            return _unpacked(through(self.trained_layers, frozen, batch).float(), batch)

    def arithmetic(self, device: torch.device) -> torch.dtype:
        return torch.bfloat16 if uses_bf16(self.precision, device) else torch.float32

    def top_layers(self, batch: Batch, count: int) -> list[Encoded]:
        """The last layers' outputs, lowest first. A shallower encoder repeats its embeddings."""
        states = self._states(batch, every_layer=True)
        top = [states[max(at, 0)] for at in range(len(states) - count, len(states))]
        return [_unpacked(state.float(), batch) for state in top]

    def _states(self, batch: Batch, every_layer: bool) -> list[Tensor]:
        with self._autocast(batch):
            return self.reading(self.transformer, batch, self._inputs(batch), every_layer)

    def _inputs(self, batch: Batch) -> dict[str, Tensor]:
        inputs = {"input_ids": batch.token_ids}
        if types := getattr(self.config, "type_vocab_size", 0):
            inputs["token_type_ids"] = batch.token_types.clamp(max=types - 1)
        return inputs

    def _autocast(self, batch: Batch) -> torch.autocast:
        device = batch.token_ids.device
        return torch.autocast(device.type, torch.bfloat16, uses_bf16(self.precision, device))


def _adapt(layers: nn.Module, rank: int) -> None:
    """Give each linear map in these layers a low-rank addition."""
    from peft import LoraConfig, inject_adapter_in_model  # seconds, which other presets can save

    linear = [name for name, part in layers.named_modules() if isinstance(part, nn.Linear)]
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=linear), layers)
    for name in linear:  # or every input is copied to fp32, and back again by autocast
        layers.get_submodule(name).cast_input_dtype_enabled = False  # type: ignore[assignment]


def _unpacked(vectors: Tensor, batch: Batch) -> Encoded:
    questions = nn.functional.embedding(batch.question_index, vectors)  # [N, 1 + Q, H]
    passages = nn.functional.embedding(batch.passage_index, vectors)
    return Encoded(passages, questions[:, 1:], questions[:, 0])
