"""Whether two arguments entail each other, by a natural language inference model."""

from functools import cache

import torch
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

from model.core.errors import InputError
from model.core.pretrained.devices import pick_device
from model.core.pretrained.hub import load, load_whole
from pipeline.pairs.batching import in_batches

# Such models learn from sentences. Given bare phrases, ours finds that "males" entails "females".
FRAME = "It is about {}."
MAX_TOKENS = 128


class Judge:
    def __init__(self, name: str, device_name: str) -> None:
        self.tokenizer, config = load(AutoTokenizer, name), load(AutoConfig, name)
        labels = {label.lower(): at for at, label in config.id2label.items()}
        if "entailment" not in labels:
            raise InputError(f"model '{name}': cannot judge meaning: it has no label 'entailment'")
        self.label = labels["entailment"]
        model = load_whole(AutoModelForSequenceClassification, name, dtype=torch.float32)
        self.model = model.to(pick_device(device_name)).eval()

    def both_ways(self, pairs: list[tuple[str, str]]) -> list[float]:
        """For each pair, the lower of the probabilities that either side entails the other."""
        directed = [*pairs, *((b, a) for a, b in pairs)]
        found = in_batches(self._entails, directed, lambda pair: len("".join(pair)))
        return list(map(min, found[: len(pairs)], found[len(pairs) :]))

    def _entails(self, pairs: list[tuple[str, str]]) -> list[float]:
        inputs = self.tokenizer(
            [FRAME.format(premise) for premise, _ in pairs],
            [FRAME.format(hypothesis) for _, hypothesis in pairs],
            padding=True,
            truncation=True,
            max_length=MAX_TOKENS,
            return_tensors="pt",
        )
        with torch.inference_mode():
            logits = self.model(**inputs.to(self.model.device)).logits
        # Two texts that were cut may have lost the very words in which they differ.
        whole = inputs["attention_mask"].sum(-1) < MAX_TOKENS
        return (logits.softmax(-1)[:, self.label] * whole).tolist()


load_judge = cache(Judge)
