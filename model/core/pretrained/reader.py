"""A pretrained extractive reader. torch is imported on use, so importing this is free."""

from collections import Counter
from functools import cached_property
from inspect import getfile
from pathlib import Path
from typing import Any, NamedTuple

from model.core.errors import InputError
from model.core.files import digest, file_sha256
from model.core.pretrained.devices import pick_device, quiet_transformers, uses_bf16, uses_int8
from model.core.pretrained.hub import loading
from model.core.text import Span, content_stems, plain, sentences

DEFAULT_READER = "deepset/tinyroberta-squad2"
GUESSES = 8
MAX_TOKENS = 512
MAX_ANSWER_TOKENS = 20
# The CPU's bf16 kernels are compiled, and kept, for each shape that they meet.
LENGTH_STEP = 16
CARRIED_OVER = 0.3  # of a sentence's relevance to the next, which may say "he" or "it"


class Guess(NamedTuple):
    start: int
    end: int
    chance: float


class SpanReader:
    def __init__(self, name: str | Path, device: str = "auto", precision: str = "auto") -> None:
        import torch
        from transformers import AutoModelForQuestionAnswering, AutoTokenizer

        quiet_transformers()
        place = pick_device(device)
        self.int8 = uses_int8(precision, place)
        dtype = torch.bfloat16 if uses_bf16(precision, place) and not self.int8 else torch.float32
        with loading(str(name)):
            self.tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model, report = AutoModelForQuestionAnswering.from_pretrained(
                name, dtype=dtype, trust_remote_code=False, output_loading_info=True
            )
        if report["missing_keys"]:
            raise InputError(f"reader '{name}': was not trained to answer questions")
        self.model = model.to(place).eval()
        samples = [weight.flatten()[:64].tolist() for weight in model.parameters()]
        code = [file_sha256(Path(file)) for file in (__file__, getfile(sentences))]
        arithmetic = str(dtype), self.int8, place.type
        self.identity = digest([samples, code, arithmetic])  # the same for a copy of it
        positions = getattr(model.config, "max_position_embeddings", MAX_TOKENS)
        self.limit = min(positions, MAX_TOKENS) // LENGTH_STEP * LENGTH_STEP

    @cached_property
    def _runner(self) -> Any:
        from model.core.pretrained.int8 import quantised

        return quantised(self.model) if self.int8 else self.model

    def read(self, question: str, passage: str, characters: int) -> list[Guess]:
        """The likeliest answers, best first, in the passage's most relevant `characters`.

        One question at a time, so that no answer depends on what was read beside it.
        """
        import torch

        places = [at for span in excerpt(question, passage, characters) for at in range(*span)]
        inputs = self.tokenizer(
            question.capitalize() if question.isupper() else question,
            plain("".join(passage[at] for at in places)),
            truncation=True,
            max_length=self.limit,
            padding=True,
            pad_to_multiple_of=LENGTH_STEP,
            split_special_tokens=True,  # "[SEP]" in a user's text is only text
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        [offsets] = inputs.pop("offset_mapping").tolist()
        parts = zip(inputs.sequence_ids(), offsets, strict=True)
        inside = torch.tensor([part == 1 and start < end for part, (start, end) in parts])
        with torch.inference_mode():
            output = self._runner(**inputs.to(self.model.device))
        scores = (output.start_logits.float().T + output.end_logits.float()).cpu()  # [T, T]
        legal = (inside[:, None] & inside).triu().tril(MAX_ANSWER_TOKENS - 1)
        chances, best = scores[legal].softmax(0).topk(min(GUESSES, int(legal.sum())))
        return [
            Guess(places[offsets[first][0]], places[offsets[last][1] - 1] + 1, round(chance, 4))
            for (first, last), chance in zip(
                legal.nonzero()[best].tolist(), chances.tolist(), strict=True
            )
        ]


def excerpt(question: str, passage: str, characters: int) -> list[Span]:
    """The sentences that share the rarest words with the question, in order; at least one."""
    spans, asked = sentences(passage), content_stems(question)
    shared = [content_stems(passage[start:end]) & asked for start, end in spans]
    holders = Counter(word for words in shared for word in words)
    own = [sum(holders[word] ** -0.5 for word in sorted(words)) for words in shared]
    relevance = [now + CARRIED_OVER * before for now, before in zip(own, [0, *own], strict=False)]
    chosen: list[Span] = []
    for _, (start, end) in sorted(zip(relevance, spans, strict=True), key=lambda row: -row[0]):
        if not chosen or end - start <= characters:
            chosen.append((start, end))
            characters -= end - start
    return sorted(chosen)
