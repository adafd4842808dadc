"""Each preset's settings. Its parts are in parts/, as commands must start without torch."""

from dataclasses import replace

from model.core.language import MODULES
from model.core.pretrained.reader import DEFAULT_READER
from model.settings import Settings

PRESETS = {
    "quick": Settings(),
    "best": Settings(
        parts="best",
        practice=2,
        max_partners=1,
        tie_every=4,  # a partner costs as much as a question, since it reads the passage again
        encoder=DEFAULT_READER,
        encoding="joint",
        frozen_share=0.0,
        adapter_rank=32,
        state_dropout=0.1,
        reader_steps="all",
        parser_pretraining_steps=2000,
        epochs=2,
        batch_questions=16,
        learning_rate=5e-4,
        head_learning_rate=2e-3,
        weight_decay=0.01,
        checkpoint_minutes=2.0,
    ),
    "paper-small": Settings(
        parts="paper-small",
        reader="none",
        parser_size=32,
        readout="shape",
        paper_set_only=True,
        practice=12,
        max_partners=1,
        pair_weight=1.0,
        damp_ties=False,
        epochs=16,
        patience=16,
        batch_questions=16,
        head_learning_rate=1e-3,
        checkpoint_every=200,
    ),
    "paper": Settings(
        parts="paper",
        # Data
        paper_set_only=True,
        searched_programs=False,
        keep_unanswered=False,
        other_wordings_first=False,
        practice=0,
        # Encoding
        encoder="bert-base-uncased",
        encoding="joint",
        reader="none",
        question_tokens=50,
        mentions="basic",
        train_embeddings=True,
        frozen_share=0.0,
        encoder_dropout=0.1,
        precision="fp32",
        # Network
        parser_size=0,
        score_scale=1.0,
        word_overlap=False,
        readout="gru",
        read_members=False,
        convert_attention=False,
        count_spread=0.5,
        largest_count=9,
        whole_spans=False,
        distinct_operands=False,
        zero_years=True,
        count_pretraining_steps=35_000,
        span_pretraining_epochs=50,
        # Losses
        damp_answers=True,
        whole_arguments=True,
        pair_weight=1.0,
        damp_ties=False,
        partner_programs=False,
        # Training
        epochs=40,
        patience=10,
        keep_later=False,
        batch_questions=2,
        learning_rate=1e-5,
        head_learning_rate=1e-5,
        schedule="constant",
        checkpoint_every=200,
        checkpoint_minutes=15.0,
    ),
}
PRESETS["paper-cpu"] = replace(
    PRESETS["paper"],
    practice=2,
    # This encoder has learned to match a question's words, and its lower layers know what is near.
    encoder="cross-encoder/ms-marco-MiniLM-L6-v2",
    encoder_layers=4,
    train_embeddings=False,
    encoder_dropout=0.0,
    precision="auto",
    count_pretraining_steps=300,
    span_pretraining_epochs=2,
    epochs=3,
    batch_questions=8,
    learning_rate=2e-4,
    head_learning_rate=2e-3,
    schedule="linear",
    checkpoint_minutes=2.0,
)

# For each list of parts, the settings that it has only one value for.
_SETS = {"readout": "direct", "convert_attention": True}
_SMALL = {"reader": "none", "read_members": True, "convert_attention": True}
_PUBLISHED = "reader word_overlap readout read_members convert_attention whole_spans".split()
_FIXED: dict[str, dict[str, object]] = {
    "quick": _SETS,
    "best": _SETS,
    "plain": _SETS | {"reader": "none"},
    "paper": {name: getattr(PRESETS["paper"], name) for name in _PUBLISHED},
    "paper-small": _SMALL,
    "argument-only": _SMALL,
}


def unsuited(settings: Settings) -> dict[str, object]:
    """The settings that the network has no parts for, each with a value that it takes."""
    fixed = _FIXED[settings.parts]
    if settings.readout == "gru":
        fixed = {"readout": "shape"} | fixed
    return {name: value for name, value in fixed.items() if getattr(settings, name) != value}


def modules_of(settings: Settings) -> list[str]:
    """What a new run's parser can write."""
    unpublished = ("percent-of", "no-program") if settings.parts == "paper" else ()
    return [name for name in MODULES if name not in unpublished and settings.model == "nmn"]
