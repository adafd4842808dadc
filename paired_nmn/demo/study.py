"""Building the made-up world, and training and scoring small networks in it."""

import io
import sys
from collections import defaultdict
from collections.abc import Mapping
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from model.core.files import write_text
from model.core.metric import Strings, score
from model.core.tables import TEST, Question
from model.core.text import tokenize
from model.core.versions import Version
from model.evaluation.scores import asked_questions
from paired_nmn.building import build_version
from paired_nmn.trials import Changes, trained
from pipeline.sources.world import SKILLS, skill_of, write_world

# For an encoder that starts from random weights.
FROM_SCRATCH: Changes = {
    "train_embeddings": True,
    "frozen_share": 0,
    "reader": "none",
    "precision": "fp32",
    "parser_size": 64,
    "epochs": 3,
    "patience": 100,
    "batch_questions": 16,
    "learning_rate": 2e-3,
    "head_learning_rate": 2e-3,
}
ARCHITECTURES: dict[str, Changes] = {
    # As in the paper, `find` has no built-in way to match words, and must learn all it does.
    "plain": {"parts": "plain", "encoding": "joint", "word_overlap": False, "score_scale": 1},
    "quick": {},
}
_CONFIG = """\
[PairingDataset]
sources = template
[Splits]
validation_fraction = 0.1
[PracticeQuestions]
per_passage = 0
"""


def build_world(folder: Path, seed: int) -> Version:
    """Fill a folder with the world's files, its version and an encoder."""
    folder.mkdir(parents=True, exist_ok=True)
    train, test = write_world(folder, seed)
    write_text(config := folder / "tasks.cfg", _CONFIG)
    paths = {"train": train, "test": test, "artifacts": folder / "artifacts"}
    with redirect_stderr(io.StringIO()):
        version = Version.open(build_version(config, paths))
    _write_encoder(folder / "encoder", version, seed)
    return version


def _write_encoder(folder: Path, version: Version, seed: int) -> None:
    """A random BERT of two layers, whose wordpieces are the version's words."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    from model.core.pretrained.devices import quiet_transformers

    texts = [*version.passages().values(), *(q.question for q in version.questions())]
    words = sorted({token.text for text in texts for token in tokenize(text.lower())})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=128,
        max_position_embeddings=256,
    )
    torch.manual_seed(seed)
    with quiet_transformers():
        BertModel(config).save_pretrained(folder)
    BertTokenizer(vocab={piece: at for at, piece in enumerate(pieces)}).save_pretrained(folder)


def train_and_answer(
    out: Path, version: Version, settings: Changes, quiet: bool = True
) -> dict[str, Strings]:
    """The test split's answers, by a run that is trained beside the world's encoder."""
    from model.evaluation.predict import Predictor

    own, unseen = FROM_SCRATCH | {"encoder": out.with_name("encoder")} | settings, io.StringIO()
    with redirect_stdout(unseen), redirect_stderr(unseen if quiet else sys.stderr):
        run = trained(out, version, "quick", own, "cpu")
    predictor = Predictor(run.network("cpu"), version.passages())
    return dict(predictor.answers(asked_questions(version.questions(), TEST)))


def accuracy_by_skill(version: Version, answers: Mapping[str, Strings]) -> dict[str, float]:
    by_skill: dict[str, list[Question]] = defaultdict(list)
    for question in asked_questions(version.questions(), TEST):
        by_skill[skill_of(question.question_id)].append(question)
    return {skill: score(by_skill[skill], answers).em for skill in SKILLS}
