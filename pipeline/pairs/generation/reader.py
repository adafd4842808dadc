"""An extractive reader, which checks what a generated question asks for."""

from functools import cache

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from model.core.pretrained.devices import pick_device, quiet_transformers, uses_bf16
from model.core.pretrained.hub import loading
from model.core.text import Span
from pipeline.pairs.batching import in_batches

MAX_TOKENS = 512
MAX_ANSWER_TOKENS = 15


class Reader:
    def __init__(self, name: str, device_name: str, precision: str) -> None:
        device = pick_device(device_name)
        dtype = torch.bfloat16 if uses_bf16(precision, device) else torch.float32
        quiet_transformers()
        with loading(name):
            self.tokenizer = AutoTokenizer.from_pretrained(name)
            model = AutoModelForQuestionAnswering.from_pretrained(name, dtype=dtype)
        self.model = model.to(device).eval()
        self.limit = min(getattr(model.config, "max_position_embeddings", MAX_TOKENS), MAX_TOKENS)

    def answer(self, questions: list[str], texts: list[str]) -> list[Span]:
        """The characters of each text that answer its question."""
        asked = list(zip(questions, texts, strict=True))
        return in_batches(self._answer, asked, lambda pair: len("".join(pair)))

    def _answer(self, asked: list[tuple[str, str]]) -> list[Span]:
        inputs = self.tokenizer(
            [question for question, _ in asked],
            [text for _, text in asked],
            padding=True,
            truncation=True,
            max_length=self.limit,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        offsets = inputs.pop("offset_mapping").tolist()
        in_text = torch.tensor(
            [[part == 1 for part in inputs.sequence_ids(row)] for row in range(len(asked))]
        )
        with torch.inference_mode():
            output = self.model(**inputs.to(self.model.device))
        starts, ends = output.start_logits.float().cpu(), output.end_logits.float().cpu()  # [B, T]
        legal = (in_text[:, :, None] & in_text[:, None]).triu().tril(MAX_ANSWER_TOKENS - 1)
        scores = (starts[:, :, None] + ends[:, None]).masked_fill(~legal, -torch.inf)  # [B, T, T]
        best = [divmod(at, in_text.shape[1]) for at in scores.flatten(1).argmax(1).tolist()]
        return [(row[a][0], row[b][1]) for row, (a, b) in zip(offsets, best, strict=True)]


load_reader = cache(Reader)
