"""Choosing questions to score, so that no run has trained on their passages."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

from model.core.copies import first_copies, is_among
from model.core.errors import InputError
from model.core.files import digest
from model.core.tables import TABLES, TEST, TRAIN, VALIDATION, Probe, Question, to_table
from model.core.text import passage_identity
from model.core.versions import Version
from model.evaluation.scores import asked_questions, headline
from model.runs import Run
from model.training.request import chosen_sources

ENOUGH_QUESTIONS = 500  # for validation to be scored alone
FOLDS = 3


@dataclass(frozen=True)
class Fold:
    name: str
    seed: int
    version: Version  # to train on
    scored: list[Question]


def make_folds(
    version: Version, run: Run, count: int | None, seeds: range, out: Path
) -> list[Fold]:
    """Each seed's, for runs like `run`. A lone fold is the version, with its validation split."""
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
        return [Fold(f"seed-{seed}", seed, version, validation) for seed in seeds]
    folds = []
    for seed, at in product(seeds, range(count)):
        # Each seed deals anew, and the training passages first, so that each fold loses as many.
        order = sorted((key not in taught, digest([seed, key]), key) for key in passages)
        held = {key for *_, key in order[at::count]}
        kept = [q for q in training if identity[q.passage_id] not in held]
        scored = [replace(q, split=VALIDATION) for q in scorable if identity[q.passage_id] in held]
        sister = _publish(version, kept, scored, out)
        folds.append(Fold(f"seed-{seed}-fold-{at}", seed, sister, scored))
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
    """The partners of a `scored` training question become its probes."""
    if not find_spec("luigi"):
        raise InputError("folds need Luigi; install it, or score validation alone with --folds 1")
    from pipeline.store.publish import publish

    ids, held = ({question.question_id for question in some} for some in (kept, scored))
    by_id, pairs = {q.question_id: q for q in version.questions()}, version.pairs()
    probes = [
        Probe(p.question_id, p.kind, p.node, other.question, other.program, p.partner_node)
        for p in pairs
        if (other := by_id[p.partner_id]).program
    ]
    annotations = [row for row in version.annotations() if by_id[row.question_id].split == TEST]
    annotated = [by_id[key] for key in dict.fromkeys(row.question_id for row in annotations)]
    rows: dict[str, Iterable[Any]] = {
        "questions": kept + scored + annotated,
        "pairs": [pair for pair in pairs if pair.question_id in ids],
        "marks": [mark for mark in version.marks() if mark.question_id in ids],
        "probes": dict.fromkeys(p for p in probes + version.probes() if p.question_id in held),
        "annotations": annotations,
    }
    tables = {name: to_table(TABLES[name], own) for name, own in rows.items()}
    stale = ("format_version", "id", "created", "passage_overlap")
    provenance = {key: value for key, value in version.manifest.items() if key not in stale}
    return publish(out, tables | {"passages": version.table("passages")}, provenance)
