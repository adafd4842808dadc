"""Scoring candidate pairs with BERTScore, and checking what they mean."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import torch
from bert_score.utils import bert_cos_score_idf, model2layers
from transformers import AutoConfig, AutoModel, AutoTokenizer, GPT2Tokenizer, RobertaTokenizer

from model.core.errors import InputError
from model.core.language import parse
from model.core.pretrained.devices import pick_device, torch_settings
from model.core.pretrained.hub import load, load_whole, loading, model_revision
from model.core.tables import Question
from pipeline.pairs.checking.meaning import SAME, UNDECIDED, Comparer
from pipeline.pairs.mining.entities import entities
from pipeline.pairs.mining.matching import Candidate

MAX_TOKENS = 512
# Scores move by about 1e-7 with the order of a batch, which must not decide a tie.
SCORE_DECIMALS = 4
_UNRELATED = (
    "field goals in overtime",
    "the treaty was signed",
    "people of Irish ancestry",
    "ships lost at sea",
    "median household income",
    "rivers crossed by railways",
)

Entail = Callable[[list[tuple[str, str]]], list[float]]


class _Find(NamedTuple):
    question_id: str
    node: int
    argument: str


class Scorer:
    """bert-score's arithmetic, on a model that is loaded here.

    `BERTScorer` picks a loader by the model's name, so that a folder called test5 is a T5. And it
    asks for RoBERTa's leading space in a way that transformers 5 ignores.
    """

    def __init__(self, name: str, layers: int, device_name: str) -> None:
        model_revision(name)
        with loading(name):
            config = load(AutoConfig, name)
            depth = config.num_hidden_layers
            layers = layers or model2layers.get(name) or model2layers.get(name.split("/")[-1])
            if layers and layers > depth:
                raise InputError(f"model '{name}': has {depth} layers, so no layer {layers}")
            config.num_hidden_layers = layers or depth
            model = load_whole(AutoModel, name, config=config, dtype=torch.float32)
            self.tokenizer = load(AutoTokenizer, name)
            if isinstance(self.tokenizer, GPT2Tokenizer | RobertaTokenizer):
                self.tokenizer = load(AutoTokenizer, name, add_prefix_space=True)
        # bert-score truncates to this length, which some tokenizers leave at 1e30.
        self.tokenizer.model_max_length = min(self.tokenizer.model_max_length, MAX_TOKENS)
        self.device = pick_device(device_name)
        self.model = (model.get_encoder() if config.is_encoder_decoder else model).to(self.device)

    @torch_settings()
    def f1(self, pairs: list[tuple[str, str]]) -> list[float]:
        """As `BERTScorer.score` gives it."""
        if not pairs:
            return []
        cands, refs = map(list, zip(*pairs, strict=True))
        special = (self.tokenizer.cls_token_id, self.tokenizer.sep_token_id)
        weights = defaultdict(lambda: 1.0, dict.fromkeys(special, 0.0))
        scores = bert_cos_score_idf(
            self.model, refs, cands, self.tokenizer, weights, device=self.device
        )  # [pairs, 3]: precision, recall, F1
        return scores[:, 2].tolist()


load_scorer = cache(Scorer)


def unrelated_score(scorer: Scorer) -> float:
    """The mean F1 of phrases that share nothing. A threshold below it refuses next to no pair."""
    return round(fmean(scorer.f1(list(combinations(_UNRELATED, 2)))), 2)


def score_passage(
    passage: str,
    questions: list[Question],
    partners: list[Question],
    scorer: Scorer,
    spacy_pipeline: str,
    entail: Entail | None = None,
) -> list[Candidate]:
    """Every `find` of `questions` against every `find` of another question in `partners`.

    One passage is one call, so no score depends on how passages are shared out.
    """
    theirs = _finds(partners)
    links = [(a, b) for a in _finds(questions) for b in theirs if a.question_id != b.question_id]
    if not links:
        return []
    texts = sorted({find.argument for link in links for find in link})
    named = dict(zip(texts, entities(texts, passage, spacy_pipeline), strict=True))
    distinct = sorted({_key(a, b) for a, b in links if a.argument != b.argument})
    scores = dict(zip(distinct, scorer.f1(distinct), strict=True))
    comparer = Comparer(passage if distinct else "")
    verdicts = {key: comparer.verdict(*key) for key in distinct}
    undecided = [key for key, verdict in verdicts.items() if verdict == UNDECIDED]
    entailment = {}
    if undecided and entail:
        rounded = (round(value, SCORE_DECIMALS) for value in entail(undecided))
        entailment = dict(zip(undecided, rounded, strict=True))
    return [
        Candidate(
            questions[0].passage_id,
            a.question_id,
            b.question_id,
            a.node,
            b.node,
            a.argument,
            b.argument,
            named[a.argument],
            named[b.argument],
            round(scores.get(_key(a, b), 1.0), SCORE_DECIMALS),
            verdicts.get(_key(a, b), SAME),
            entailment.get(_key(a, b)),
        )
        for a, b in links
    ]


def _key(a: _Find, b: _Find) -> tuple[str, str]:
    return min(a.argument, b.argument), max(a.argument, b.argument)  # F1 is symmetric


def _finds(questions: list[Question]) -> list[_Find]:
    return [
        _Find(question.question_id, index, node.argument)
        for question in questions
        for index, node in parse(question.program or "").finds()
        if node.argument.strip()
    ]
