"""Choosing questions to score, so that no run has trained on their passages."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from model.core.copies import first_copies, is_among
from model.core.errors import InputError
from model.core.tables import TABLES, TRAIN, VALIDATION, Question, to_table
from model.core.text import passage_identity
from model.core.versions import Version
from model.evaluation.scores import asked_questions, headline
from model.runs import Run
from model.training.request import chosen_sources

ENOUGH_QUESTIONS = 500  # for validation to be scored alone
FOLDS = 3


@dataclass(frozen=True)
class Fold:
    version: Version  # to train on
    scored: list[Question]


def make_folds(version: Version, run: Run, count: int | None, out: Path) -> list[Fold]:
    """For runs like `run`. One fold is the version itself, with its validation questions."""
    texts = version.passages()
    first = first_copies(texts.values())
    identity = {key: passage_identity(first[text]) for key, text in texts.items()}
    questions, seen = version.questions(), _seen_before(run, version)
    training = [question for question in questions if question.split == TRAIN]
    asked = asked_questions(questions, TRAIN) + asked_questions(questions, VALIDATION)
    fresh = [q for q in asked if q.golds and not is_among(texts[q.passage_id], seen)]
    _, scorable = headline(fresh, run.settings.paper_set_only)
    taught = {identity[question.passage_id] for question in training}
    validation = [q for q in scorable if identity[q.passage_id] not in taught]
    if count is None:
        count = FOLDS if len(validation) < min(ENOUGH_QUESTIONS, len(scorable)) else 1
    if count < 1:
        raise InputError(f"--folds {count}: expected 1 or more")
    passages = {identity[q.passage_id] for q in (scorable if count > 1 else validation)}
    if len(passages) < (needed := max(count, 2)):
        raise InputError(
            f"{version.path}: --folds {count} needs {needed} passages with answers that are not "
            f"trained on, and there are {len(passages)}"
        )
    if count == 1:
        return [Fold(version, validation)]
    # Training passages are dealt in one stretch, so that each fold loses as many.
    order, folds = sorted(passages & taught) + sorted(passages - taught), []
    for held in (set(order[at::count]) for at in range(count)):
        kept = [q for q in training if identity[q.passage_id] not in held]
        scored = [replace(q, split=VALIDATION) for q in scorable if identity[q.passage_id] in held]
        folds.append(Fold(sister := _publish(version, kept, scored, out), scored))
        try:
            chosen_sources(run.settings.pairs, sister)
        except InputError:
            raise InputError(
                f"--pairs {run.settings.pairs}: lie on too few passages for each of {count} folds "
                "to train on some; score validation alone with --folds 1"
            ) from None
    return folds


def _seen_before(run: Run, version: Version) -> set[str]:
    """The passages that the first weights were trained on."""
    earlier, seen = run.start(), set()
    for source, identities in earlier.trained_on(version).items() if earlier else ():
        if identities is None:
            raise InputError(f"--init: {source} is not at hand to say what was trained on")
        seen.update(identities)
    return seen


def _publish(version: Version, kept: list[Question], scored: list[Question], out: Path) -> Version:
    """Validation questions have no partners, so none joins `kept`, the training split."""
    if not find_spec("luigi"):
        raise InputError("folds need Luigi; install it, or score validation alone with --folds 1")
    from pipeline.store.publish import publish

    ids = {question.question_id for question in kept}
    rows: dict[str, list[Any]] = {
        "questions": kept + scored,
        "pairs": [pair for pair in version.pairs() if pair.question_id in ids],
        "marks": [mark for mark in version.marks() if mark.question_id in ids],
        "probes": [],
    }
    tables = {name: to_table(TABLES[name], own) for name, own in rows.items()}
    stale = ("format_version", "id", "created", "passage_overlap")
    provenance = {key: value for key, value in version.manifest.items() if key not in stale}
    return publish(out, tables | {"passages": version.table("passages")}, provenance)
