"""Noticing that a run is scored on questions that were there for it to train on."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from model.core.errors import InputError
from model.core.output.terminal import warn
from model.core.tables import TRAIN, Question
from model.evaluation.scores import asked_questions
from model.runs import Run


def warn_of_overlap(
    run: Run, questions: Iterable[Question], passages: Mapping[str, str], artifacts: str | Path
) -> None:
    """For questions of another version than the run's own, whose splits may be cut otherwise."""
    try:
        own = run.version(artifacts)
    except InputError:
        return  # a run may be scored where its own version is absent
    texts = own.passages()
    seen = {(texts[q.passage_id], q.question) for q in asked_questions(own.questions(), TRAIN)}
    if count := sum((passages[q.passage_id], q.question) in seen for q in questions):
        warn(
            f"{run.path}: {count:,} of the scored questions are training questions of its own "
            f"version, {own.id}, so its scores may be too high"
        )
