"""bert-score's arithmetic, on a model that is loaded here.

`BERTScorer` picks a loader by the model's name, so that a folder called test5 is a T5. And it asks
for RoBERTa's leading space in a way that transformers 5 ignores.
"""

from collections import defaultdict

import torch
from bert_score.utils import bert_cos_score_idf, model2layers
from torch import Tensor
from transformers import AutoConfig, AutoModel, AutoTokenizer, GPT2Tokenizer, RobertaTokenizer

from model.core.errors import InputError
from model.core.pretrained.devices import pick_device, quiet_transformers
from model.core.pretrained.hub import loading, model_revision

MAX_TOKENS = 512


class Scorer:
    def __init__(self, name: str, layers: int, device_name: str) -> None:
        quiet_transformers()
        model_revision(name)
        with loading(name):
            config = AutoConfig.from_pretrained(name)
            depth = config.num_hidden_layers
            layers = layers or model2layers.get(name) or model2layers.get(name.split("/")[-1])
            if layers and layers > depth:
                raise InputError(f"model '{name}': has {depth} layers, so no layer {layers}")
            config.num_hidden_layers = layers or depth
            model = AutoModel.from_pretrained(name, config=config, dtype=torch.float32)
            self.tokenizer = AutoTokenizer.from_pretrained(name)
            if isinstance(self.tokenizer, GPT2Tokenizer | RobertaTokenizer):
                self.tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
        # bert-score truncates to this length, which some tokenizers leave at 1e30.
        self.tokenizer.model_max_length = min(self.tokenizer.model_max_length, MAX_TOKENS)
        self.device = pick_device(device_name)
        self.model = (model.get_encoder() if config.is_encoder_decoder else model).to(self.device)

    def score(self, cands: list[str], refs: list[str]) -> tuple[Tensor, ...]:
        """Each pair's precision, recall and F1, as `BERTScorer.score` gives them."""
        special = (self.tokenizer.cls_token_id, self.tokenizer.sep_token_id)
        weights = defaultdict(lambda: 1.0, dict.fromkeys(special, 0.0))
        scores = bert_cos_score_idf(
            self.model, refs, cands, self.tokenizer, weights, device=self.device
        )
        return scores.cpu().unbind(-1)
