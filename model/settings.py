"""Every setting of a training run, grouped by what reads it.

The defaults are the `quick` preset. `--help` shows a group under its docstring.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from model.core.errors import InputError, suggest
from model.core.limits import LARGEST_COUNT, QUESTION_TOKENS
from model.core.pretrained.devices import PRECISIONS
from model.core.pretrained.reader import DEFAULT_READER

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def _setting(
    default: Any, doc: str, low: float = 0, high: float = 1e9, choices: tuple[str, ...] = ()
) -> Any:
    return field(default=default, metadata={"doc": doc, "range": (low, high), "choices": choices})


@dataclass(frozen=True, kw_only=True)
class DataSettings:
    """Which questions and pairs are trained on"""

    pairs: str = _setting("all", "pair sources: none, all, or a comma-separated list")
    max_partners: int = _setting(4, "partners kept per question", 1)
    tie_every: int = _setting(1, "a question's partners join it in one of so many epochs", 1, 100)
    other_wordings_first: bool = _setting(
        True, "that cap prefers a partner of another kind, then those in other words"
    )
    paper_set_only: bool = _setting(
        False, "train only on questions that the paper's own rules read"
    )
    searched_programs: bool = _setting(True, "train on programs that were found by their answers")
    keep_unanswered: bool = _setting(
        True, "a question with a program and no usable answer trains the parser and keeps its ties"
    )
    practice: int = _setting(6, "practice questions drawn from each passage, each epoch")


@dataclass(frozen=True, kw_only=True)
class EncoderSettings:
    """How text becomes vectors"""

    encoder: str = _setting("sentence-transformers/all-MiniLM-L6-v2", "hub name or folder")
    encoder_layers: int = _setting(0, "keep only so many of its layers, lowest first; 0 is all")
    encoding: str = _setting(
        "shared",
        "encode a passage once for all its questions, or once with each",
        choices=("shared", "joint"),
    )
    reader: str = _setting(
        "auto",
        "an extractive reader that find and project consult: hub name, folder or none; "
        f"auto is {DEFAULT_READER}",
    )
    question_tokens: int = _setting(
        QUESTION_TOKENS, "wordpieces in the longest question that is answered", 1, 256
    )
    mentions: str = _setting(
        "full",
        "how numbers and dates are read; basic knows numerals and plain dates alone",
        choices=("full", "basic"),
    )
    train_embeddings: bool = _setting(False, "train the encoder's embeddings")
    frozen_share: float = _setting(
        1.0, "share of the encoder's layers, lowest first, not trained", 0, 1
    )
    adapter_rank: int = _setting(
        0, "train only adapters of this rank, in the upper two thirds of the layers", 0, 1024
    )
    encoder_dropout: float = _setting(0.0, "dropout throughout the encoder", 0, 0.9)
    state_dropout: float = _setting(0.0, "dropout on the encoder's output", 0, 0.9)
    precision: str = _setting(
        "auto",
        "arithmetic in training; where they are native, auto is bf16, and int8 for the reader",
        choices=PRECISIONS,
    )

    @property
    def reader_name(self) -> str:
        return DEFAULT_READER if self.reader == "auto" else self.reader


@dataclass(frozen=True, kw_only=True)
class NetworkSettings:
    """How programs are written and run"""

    parts: str = _setting(
        "quick",
        "the list of parts, in model/parts/",
        choices=("quick", "best", "plain", "paper", "paper-small", "argument-only"),
    )
    parser_size: int = _setting(128, "the parser's state; 0 is the encoder's width", 0, 8192)
    score_scale: float = _setting(0.05, "multiplies every bilinear score", 1e-6, 100)
    word_overlap: bool = _setting(True, "find also scores words shared with its argument")
    readout: str = _setting(
        "direct",
        "count and spans read a set directly, or a distribution with GRUs or by its shape",
        choices=("direct", "gru", "shape"),
    )
    read_members: bool = _setting(
        True, "with the direct readout, minima, maxima and ties read memberships, as count does"
    )
    convert_attention: bool = _setting(
        True, "a step never reads a distribution as a set, or the reverse"
    )
    count_spread: float = _setting(1.0, "how widely a count's chances spread", 1e-3, 100)
    largest_count: int = _setting(LARGEST_COUNT, "the largest answer that count can give", 1, 1000)
    reader_steps: str = _setting(
        "lookups",
        "which steps consult the reader; all adds the operands of arithmetic and comparisons",
        choices=("lookups", "all"),
    )
    whole_spans: bool = _setting(
        True, "spans learns whether one or several are asked for, and grows each from its peak"
    )
    distinct_operands: bool = _setting(True, "a sum or difference never uses one mention twice")
    zero_years: bool = _setting(
        False, "a difference of 0 years is answered whenever it is the likeliest"
    )
    parser_pretraining_steps: int = _setting(0, "updates of the parser on questions alone, first")
    count_pretraining_steps: int = _setting(0, "most synthetic updates of the count GRU")
    span_pretraining_epochs: int = _setting(0, "most synthetic epochs of the spans GRU")


@dataclass(frozen=True, kw_only=True)
class ObjectiveSettings:
    """The terms of the loss"""

    pair_weight: float = _setting(5.0, "weight of the paired loss")
    agreement: str = _setting(
        "symmetric_kl",
        "what a tie minimises: a function of model.paired, or package.module:function",
    )
    damp_ties: bool = _setting(
        True, "a tie costs log(1 + its loss), so that wrong ties cannot outweigh right ones"
    )
    damp_answers: bool = _setting(
        False, "an answer costs log(1 + its loss), so that no kind of question drowns the others"
    )
    whole_arguments: bool = _setting(
        False, "paper teaches every argument, evenly over its words, as quick always does"
    )
    partner_programs: bool = _setting(True, "partners add program and argument losses")
    supervise_partners: bool = _setting(False, "partners add program and answer losses too")


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """The training loop"""

    epochs: int = _setting(4, "passes over the training questions, at most", 1)
    max_steps: int = _setting(0, "limit on updates, and on each pre-training; 0 is none")
    patience: int = _setting(4, "validations without a better F1 before stopping", 1)
    validate_every: int = _setting(
        1, "epochs between validations, which choose the weights; the last always has one", 1
    )
    keep_later: bool = _setting(True, "of two epochs with equal validation F1, keep the later")
    batch_questions: int = _setting(24, "questions per update, over all processes", 1)
    passage_share: float = _setting(
        0.5, "share of a batch that one passage fills; less is steadier, and more is faster", 0, 1
    )
    accumulate: int = _setting(1, "parts that an update is run in, where it does not fit", 1)
    learning_rate: float = _setting(
        2e-4, "the rate of the encoder's trained layers, and of paper's bilinear scores"
    )
    head_learning_rate: float = _setting(3e-3, "the rate of the parser and modules")
    weight_decay: float = _setting(0.0, "AdamW's decay of all trained weights", 0, 10)
    schedule: str = _setting(
        "linear", "warm up and decay, or hold the rate", choices=("linear", "constant")
    )
    checkpoint_every: int = _setting(50, "updates between checkpoints", 1)
    checkpoint_minutes: float = _setting(0.0, "minutes between them instead; 0 goes by updates")
    seed: int = _setting(0, "seeds the weights, the batches and dropout", 0, 2**31)


@dataclass(frozen=True, kw_only=True)
class Settings(
    TrainingSettings,
    ObjectiveSettings,
    NetworkSettings,
    EncoderSettings,
    DataSettings,
):
    """The network"""

    model: str = _setting(
        "nmn", "the module network, or the black-box baseline", choices=("nmn", "mtmsn")
    )

    def __post_init__(self) -> None:
        for setting in fields(self):
            name, value = setting.name, getattr(self, setting.name)
            (low, high), choices = setting.metadata["range"], setting.metadata["choices"]
            if choices and value not in choices:
                raise InputError(f"{name}: '{value}' is not known; {suggest(str(value), choices)}")
            if setting.type in (int, float) and not low <= value <= high:
                raise InputError(f"{name}: {value} is not from {low:g} to {high:g}")

    def updated(self, changes: Mapping[str, Any]) -> "Settings":
        """A copy with some settings changed. Values may be text, as typed."""
        types: dict[str, Any] = {setting.name: setting.type for setting in fields(self)}
        parsed: dict[str, Any] = {}
        for key, value in changes.items():
            name = key.strip().replace("-", "_")
            if name not in types:
                raise InputError(f"no setting is called '{key}'; {suggest(name, types)}")
            kind, text = types[name], str(value).strip()
            try:
                parsed[name] = _BOOLEANS[text.lower()] if kind is bool else kind(text)
            except (KeyError, ValueError):
                wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
                raise InputError(f"{name}: '{value}' is not {wanted}") from None
        if parsed.get("model", self.model) == "mtmsn":  # it has no steps to tie, and no parser
            parsed |= {"pairs": "none", "keep_unanswered": False}
        return replace(self, **parsed)
