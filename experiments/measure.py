"""Scoring a finished run for every cell of the tables, with the network loaded once."""

from collections import Counter, defaultdict
from statistics import fmean
from typing import Any

from experiments.ledger import Line
from experiments.plan import Scored
from experiments.results import MODULE_COLUMNS
from model.core.errors import InputError
from model.core.language import parse
from model.core.metric import score
from model.core.tables import TEST, TRAIN, VALIDATION, Annotation, Question, to_rows
from model.core.versions import Version
from model.evaluation.baseline import baseline_answers
from model.evaluation.compare import answer_sums
from model.evaluation.evaluate import step_scores
from model.evaluation.faithfulness import faithfulness
from model.evaluation.intervals import Sums
from model.evaluation.predict import Predictor
from model.evaluation.scores import asked_questions
from model.runs import Run

_EXTREMES = ("find-max-num", "find-min-num")


def measure(
    run: Run, version: Version, device: str, choice: Scored, validation_only: bool
) -> tuple[Line, dict[str, Any]]:
    """The run's measured columns, and the details that its intervals and sizes are drawn from."""
    predictor, questions = Predictor(run.network(device), version.passages()), version.questions()
    if choice == "counts":
        _refuse_answered_counts(version)
    validation = _chosen(asked_questions(questions, VALIDATION), choice)
    every_test = [] if validation_only else asked_questions(questions, TEST)
    test = _chosen(every_test, choice)
    annotated = "annotations.parquet" in version.manifest["files"] and predictor.network.vocabulary
    annotations = to_rows(Annotation, version.table("annotations")) if annotated else []
    marked = {annotation.question_id for annotation in annotations}
    judged = [q for q in (test if choice == "counts" else every_test) if q.question_id in marked]
    predictor.expect([*validation, *test, *judged])
    answers = predictor.answers([*validation, *test])
    scored: dict[str, tuple[list[Question], dict[str, Any]]] = {
        "f1": (test, answers),
        "validation_f1": (validation, answers),
        "f1_min_max": ([q for q in test if _question_type(q) == "min-max"], answers),
        "f1_count": ([q for q in test if _question_type(q) == "count"], answers),
    }
    if predictor.network.vocabulary:
        scored["f1_gold_programs"] = test, predictor.answers(test, gold_programs=True)
    sums = {name: answer_sums(*pair)["f1"] for name, pair in scored.items() if pair[0]}
    line: Line = {name: score(*pair).f1 if pair[0] else None for name, pair in scored.items()}
    line |= {
        "em": score(test, answers).em if test else None,
        "questions": len(test) or None,
        "f1_all": score(test, answers).f1 if test and choice == "all" else None,
        "validation_em": score(validation, answers).em if validation else None,
        "device": run.record["device"],
        "minutes": round(run.record["result"]["seconds"] / 60, 1),
        "version": version.id,
    }
    if predictor.network.vocabulary:
        line["shortcut"] = _shortcut(predictor, validation)
        line["disagreement"] = step_scores(predictor, version, validation).get("disagreement")
    if found := faithfulness(predictor, judged, annotations):
        line |= {"faithfulness": found["overall"], "inside": found["inside"]}
        line |= {MODULE_COLUMNS[module]: cost for module, cost in found["by_module"].items()}
        sums |= _faithfulness_sums(predictor, judged, annotations)
    if test:
        training = asked_questions(questions, TRAIN)
        sums["baseline"] = answer_sums(test, baseline_answers(training, test))["f1"]
    if choice == "counts" and test:
        sums["commonest"] = answer_sums(test, _commonest_answer(test))["f1"]
    return line, {
        "encoder": run.settings.encoder,
        "updates": run.record["result"]["step"],
        "training": run.record["data"],
        "passage_overlap": version.manifest.get("passage_overlap"),
        **{f"sums.{column}": by_passage for column, by_passage in sums.items()},
    }


def _refuse_answered_counts(version: Version) -> None:
    """Answers are withheld by wording, so a count in unusual words could keep its own."""
    for question in version.questions():
        if question.split == TRAIN and question.golds and _question_type(question) == "count":
            raise InputError(
                f"{version.path}: the count {question.question_id} has its answer; "
                "add its kind to the plan's --Splits-withheld"
            )


def _chosen(questions: list[Question], choice: Scored) -> list[Question]:
    if choice == "counts":
        return [question for question in questions if _question_type(question) == "count"]
    return [question for question in questions if question.paper_set or choice == "all"]


def _commonest_answer(questions: list[Question]) -> dict[str, tuple[str, ...]]:
    """The best that one answer to all can do. It is read off these questions' own answers."""
    [(answer, _)] = Counter(question.answer.strings for question in questions).most_common(1)
    return {question.question_id: answer for question in questions}


def _question_type(question: Question) -> str | None:
    """Table 4's two types."""
    shape = parse(question.program).shape if question.program else ""
    if shape.startswith("count("):
        return "count"
    single = "," not in shape and any(module in shape for module in _EXTREMES)
    return "min-max" if single else None


def _shortcut(predictor: Predictor, questions: list[Question]) -> float | None:
    """The percentage of a minimum's or maximum's input that already lies on one number.

    Near 100, `find` has picked the winner itself, which is the cheat that pairs should prevent.
    """
    requests = [
        (question.passage_id, question.question, parse(question.program))
        for question in questions
        if question.program and _question_type(question) == "min-max"
    ]
    peaks = [
        step.grounded[0].max().exp().item()
        for execution in predictor.inspect(requests)
        for step in execution.steps
        if step.node.module in _EXTREMES
    ]
    return round(100 * fmean(peaks), 2) if peaks else None


def _faithfulness_sums(
    predictor: Predictor, questions: list[Question], annotations: list[Annotation]
) -> dict[str, Sums]:
    by_passage = defaultdict(list)
    for question in questions:
        by_passage[question.passage_id].append(question)
    overall, inside = {}, {}
    for key, asked in sorted(by_passage.items()):
        if found := faithfulness(predictor, asked, annotations):
            annotated, finds = found["questions"], found["occurrences"].get("find", 0)
            overall[key] = round(found["overall"] * annotated, 2), annotated
            if finds:
                inside[key] = round(found["inside"] * finds, 2), finds
    return {"faithfulness": overall, "inside": inside}
