"""Leaving out the questions whose passages a run has trained on."""

from collections.abc import Mapping, Sequence

from model.core.copies import is_among
from model.core.errors import InputError
from model.core.output.terminal import warn
from model.core.tables import TEST, TRAIN, Question
from model.core.versions import Version
from model.evaluation.scores import asked_questions
from model.runs import Run, TrainedOn


def unseen_questions(
    questions: list[Question], version: Version, trained_on: TrainedOn
) -> list[Question]:
    """A version whose splits share passages by design keeps those that it taught itself."""
    by_design = (version.manifest.get("passage_overlap") or {}).get("test_passages_in_training")
    seen: set[str] = set()
    for source, identities in trained_on.items():
        if identities is None:
            warn(f"{source} is not at hand, so the passages that it taught cannot be left out")
        elif not (by_design and source == version.id):
            seen.update(identities)
    texts = version.passages()
    taught = {k for k in {q.passage_id for q in questions} if is_among(texts[k], seen)}
    return [question for question in questions if question.passage_id not in taught]


def warn_of_taught(run: Run, questions: list[Question], passages: Mapping[str, str]) -> None:
    """`score` knows no run, so it cannot leave these out."""
    seen = {identity for identities in run.trained_on().values() for identity in identities or ()}
    taught = {key for key, text in passages.items() if is_among(text, seen)}
    if ids := [question.question_id for question in questions if question.passage_id in taught]:
        warn(
            f"{run.name} was trained on the passages of {len(ids):,} of the {len(questions):,} "
            f"questions, such as {ids[0]}, so a score of these answers would flatter it"
        )


def scored_questions(
    runs: Sequence[Run], version: Version, split: str
) -> tuple[list[Question], int | None]:
    """The split's questions that are new to all the runs, and how many others, if that is known."""
    questions = asked = asked_questions(version.questions(), split)
    if not asked:
        advice = "; build one with [paths] test set" if split == TEST else ""
        raise InputError(f"{version.path}: has no {split} questions{advice}")
    known = True
    for run in runs if split != TRAIN else ():
        questions = unseen_questions(questions, version, trained_on := run.trained_on(version))
        known &= None not in trained_on.values()
        if not questions:
            raise InputError(
                f"{run.name}: nothing is left to score, as the passages of all {len(asked):,} "
                f"{split} questions of version {version.id} were trained on"
            )
    return questions, len(asked) - len(questions) if known else None
