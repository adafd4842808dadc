"""Every setting of a training run, grouped by the part that reads it, and the presets.

The defaults are the `quick` preset. `--help` shows a group under its docstring.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from model.compat.old_runs import FORMAT_2_SETTINGS
from model.core.errors import InputError, suggest
from model.core.limits import LARGEST_COUNT
from model.core.pretrained.devices import PRECISIONS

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
    other_wordings_first: bool = _setting(
        True, "that cap keeps a sibling, then partners whose arguments differ from the question's"
    )
    paper_set_only: bool = _setting(False, "train only on questions of the paper set")
    searched_programs: bool = _setting(True, "train on programs that were found by their answers")
    keep_unanswered: bool = _setting(
        True, "a question with a program and no usable answer trains the parser and keeps its ties"
    )
    practice: int = _setting(6, "practice questions drawn from each passage, each epoch")


@dataclass(frozen=True, kw_only=True)
class EncoderSettings:
    """How text becomes vectors"""

    encoder: str = _setting("sentence-transformers/all-MiniLM-L6-v2", "hub name or folder")
    encoding: str = _setting(
        "shared",
        "encode a passage once for all its questions, or once with each",
        choices=("shared", "joint"),
    )
    reader: str = _setting(
        "auto",
        "an extractive reader that find and project consult: hub name, folder or none; "
        "auto is deepset/tinyroberta-squad2, or none beside an encoder in a folder",
    )
    question_tokens: int = _setting(62, "wordpieces kept of a question", 1, 256)
    long_passages: str = _setting(
        "windows", "read a long passage whole, or cut it", choices=("windows", "truncate")
    )
    stemmer: str = _setting(
        "snowball",
        "how words are matched; suffixes is cruder",
        choices=("snowball", "suffixes"),
    )
    mentions: str = _setting(
        "full",
        "how numbers and dates are read; basic knows numerals and plain dates alone",
        choices=("full", "basic"),
    )
    pack_tokens: int = _setting(512, "question wordpieces per copy of a passage", 1)
    train_embeddings: bool = _setting(False, "train the encoder's embeddings")
    frozen_share: float = _setting(
        1.0, "share of the encoder's layers, lowest first, not trained", 0, 1
    )
    encoder_dropout: float = _setting(0.0, "dropout throughout the encoder", 0, 0.9)
    precision: str = _setting(
        "auto", "the encoder's arithmetic; auto is bf16 where native", choices=PRECISIONS
    )


@dataclass(frozen=True, kw_only=True)
class ParserSettings:
    """How programs are written"""

    parser_size: int = _setting(128, "the parser's state; 0 is the encoder's width", 0, 8192)
    parser_sides: bool = _setting(True, "the parser reads the question with LSTMs of its own")
    parser_dropout: float = _setting(0.0, "dropout in the parser", 0, 0.9)
    max_actions: int = _setting(32, "parser actions in the longest program", 1, 200)


@dataclass(frozen=True, kw_only=True)
class ModuleSettings:
    """How programs are run"""

    score_scale: float = _setting(0.05, "multiplies every bilinear score", 1e-6, 100)
    word_overlap: bool = _setting(True, "find also scores words shared with its argument")
    distance_prior: bool = _setting(True, "alignments also score distance in the passage")
    order_prior: bool = _setting(True, "alignments also score the order of numbers and dates")
    local_size: int = _setting(
        48, "width of the local networks in find, filter and project; 0 is none", 0, 1024
    )
    option_answers: bool = _setting(True, "a comparison answers in the question's own words")
    readout: str = _setting(
        "direct",
        "count and spans read find's memberships directly, or normalised attention with GRUs",
        choices=("direct", "gru"),
    )
    read_members: bool = _setting(
        True, "with the direct readout, minima, maxima and ties read memberships, as count does"
    )
    convert_attention: bool = _setting(
        True, "a step never reads a distribution as a set, or the reverse"
    )
    count_shape: str = _setting(
        "ratio",
        "a count's chance falls with its ratio to the mean, or with its distance",
        choices=("ratio", "bell"),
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
    zero_years: bool = _setting(False, "a difference in years may be answered with 0")
    count_pretraining_steps: int = _setting(0, "most synthetic updates of the count GRU")
    span_pretraining_epochs: int = _setting(0, "most synthetic epochs of the spans GRU")


@dataclass(frozen=True, kw_only=True)
class ObjectiveSettings:
    """The terms of the loss"""

    program_weight: float = _setting(3.0, "weight of the parser's loss")
    argument_weight: float = _setting(8.0, "weight of the question-attention loss")
    argument_loss: str = _setting(
        "spread",
        "attention must spread over an argument, or only have its mass there",
        choices=("spread", "mass"),
    )
    year_arguments: bool = _setting(True, "supervise the year-difference family's arguments")
    member_weight: float = _setting(3.0, "weight of the marked sets of practice questions")
    window_weight: float = _setting(0.0, "weight of the window loss")
    pair_weight: float = _setting(5.0, "weight of the paired loss, per passage wordpiece")
    agreement: str = _setting(
        "symmetric_kl",
        "what a tie minimises: a function of model.paired, or package.module:function",
    )
    damp_ties: bool = _setting(
        True, "a tie costs log(1 + its loss), so that wrong ties cannot outweigh right ones"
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
    accumulate: int = _setting(1, "parts that an update is run in, where it does not fit", 1)
    learning_rate: float = _setting(2e-4, "the rate of the encoder's layers that are not frozen")
    head_learning_rate: float = _setting(3e-3, "the rate of the parser and modules")
    schedule: str = _setting(
        "linear", "warm up and decay, or hold the rate", choices=("linear", "constant")
    )
    clip: float = _setting(5.0, "limit on the gradient's norm", 1e-6)
    checkpoint_every: int = _setting(50, "updates between checkpoints", 1)
    checkpoint_minutes: float = _setting(0.0, "minutes between them instead; 0 goes by updates")
    seed: int = _setting(0, "seeds the weights, the batches and dropout", 0, 2**31)


@dataclass(frozen=True, kw_only=True)
class Settings(
    TrainingSettings,
    ObjectiveSettings,
    ModuleSettings,
    ParserSettings,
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
        return replace(self, **parsed)


PRESETS = {
    "quick": Settings(),
    "best": Settings(epochs=5, frozen_share=0.67, learning_rate=3e-4, reader_steps="all"),
    "paper": Settings(
        paper_set_only=True,
        practice=0,
        encoder="bert-base-uncased",
        encoding="joint",
        question_tokens=50,
        long_passages="truncate",
        train_embeddings=True,
        frozen_share=0.0,
        encoder_dropout=0.1,
        precision="fp32",
        parser_size=0,
        parser_dropout=0.2,
        max_actions=14,
        score_scale=1.0,
        word_overlap=False,
        distance_prior=False,
        order_prior=False,
        local_size=0,
        option_answers=False,
        readout="gru",
        count_shape="bell",
        count_spread=0.08,
        zero_years=True,
        argument_weight=1.0,
        count_pretraining_steps=35_000,
        span_pretraining_epochs=50,
        program_weight=2.0,
        argument_loss="mass",
        year_arguments=False,
        member_weight=0.0,
        window_weight=1.0,
        pair_weight=2.0,
        epochs=40,
        patience=10,
        batch_questions=2,
        learning_rate=1e-5,
        head_learning_rate=1e-5,
        schedule="constant",
        checkpoint_every=200,
        checkpoint_minutes=15.0,
        **FORMAT_2_SETTINGS,
    ),
}
