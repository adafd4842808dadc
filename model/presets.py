"""Each preset's settings. `parts` names its list of parts, in parts.py."""

from model.settings import Settings

PRESETS = {
    "quick": Settings(),
    "best": Settings(epochs=5, frozen_share=0.67, learning_rate=3e-4, reader_steps="all"),
    "paper-small": Settings(
        parts="paper-small",
        reader="none",
        parser_size=32,
        readout="shape",
        max_partners=1,
        pair_weight=1.0,
        damp_ties=False,
        epochs=12,
        patience=12,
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
        count_spread=0.08,
        largest_count=9,
        whole_spans=False,
        distinct_operands=False,
        zero_years=True,
        count_pretraining_steps=35_000,
        span_pretraining_epochs=50,
        # Ties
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
