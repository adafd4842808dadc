"""A pretrained extractive reader. torch is imported on use, so importing this is free."""

from collections import Counter
from copy import deepcopy
from inspect import getfile
from pathlib import Path
from typing import Any, NamedTuple

from model.core.errors import InputError
from model.core.files import digest, file_sha256
from model.core.pretrained.devices import pick_device, uses_bf16, uses_int8
from model.core.pretrained.hub import load
from model.core.text import Span, content_stems, plain, sentences

DEFAULT_READER = "deepset/tinyroberta-squad2"
GUESSES = 8
MAX_TOKENS = 512
ANSWER_TOKENS = 20  # at most, unless longer answers are asked for
# The CPU's bf16 kernels are compiled, and kept, for each shape that they meet.
LENGTH_STEP = 16
CARRIED_OVER = 0.3  # of a sentence's relevance to the next, which may say "he" or "it"


class Guess(NamedTuple):
    start: int
    end: int
    chance: float
    lead: float = 0.0  # in logits, over the reader's "no answer"


class SpanReader:
    """Its `device` and `precision` may be changed between questions."""

    def __init__(self, name: str | Path, device: str = "auto", precision: str = "auto") -> None:
        import torch
        from transformers import AutoModelForQuestionAnswering, AutoTokenizer

        from model.core.pretrained.linear import use_onednn

        self.device, self.precision = pick_device(device), precision
        self.tokenizer = load(AutoTokenizer, name)
        # With kernels, a model on a GPU fetches native code from the hub.
        options = {"dtype": torch.float32, "use_kernels": False, "output_loading_info": True}
        self.model, report = load(AutoModelForQuestionAnswering, name, **options)
        if report["missing_keys"]:
            raise InputError(f"reader '{name}': was not trained to answer questions")
        samples = [weight.flatten()[:64].tolist() for weight in self.model.parameters()]
        code = [file_sha256(Path(file)) for file in (__file__, getfile(sentences))]
        self.identity = digest([samples, code])  # the same for a copy of it
        positions = getattr(self.model.config, "max_position_embeddings", MAX_TOKENS)
        self.limit = min(positions, MAX_TOKENS) // LENGTH_STEP * LENGTH_STEP
        use_onednn(self.model)
        self._runners = {("cpu", "float32"): self.model.eval()}

    @property
    def arithmetic(self) -> tuple[str, str]:
        """Where it computes, and in which type."""
        floats = "bfloat16" if uses_bf16(self.precision, self.device) else "float32"
        return str(self.device), "int8" if uses_int8(self.precision, self.device) else floats

    def _runner(self) -> Any:
        import torch

        from model.core.pretrained.linear import quantised

        device, kind = key = self.arithmetic
        if key not in self._runners:
            self._runners[key] = (
                quantised(self.model)
                if kind == "int8"
                else deepcopy(self.model).to(device, getattr(torch, kind))
            )
        return self._runners[key]

    def read(
        self, question: str, passage: str, characters: int, longest: int = ANSWER_TOKENS
    ) -> list[Guess]:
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
        runner = self._runner()
        with torch.inference_mode():
            output = runner(**inputs.to(self.device))
        scores = (output.start_logits.float().T + output.end_logits.float()).cpu()  # [T, T]
        legal = (inside[:, None] & inside).triu().tril(longest - 1)
        chances, best = scores[legal].softmax(0).topk(min(GUESSES, int(legal.sum())))
        return [
            Guess(
                places[offsets[first][0]],
                places[offsets[last][1] - 1] + 1,
                round(chance, 4),
                round(float(scores[first, last] - scores[0, 0]), 2),
            )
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
