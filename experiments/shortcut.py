"""Measuring the cheat: whether the input of a longest or shortest is already the winner."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from model.base import Prediction
from model.core.errors import InputError
from model.core.language import parse
from model.core.tables import PRACTICE_ORIGIN, TRAIN, VALIDATION, Question
from model.core.text import Span
from model.core.versions import Version
from model.evaluation.intervals import Sums, mean_score, passage_sums
from model.evaluation.predict import Predictor

_EXTREMES = ("find-max-num", "find-min-num")


def question_type(question: Question) -> str | None:
    """Table 4's two types."""
    shape = parse(question.program).shape if question.program else ""
    if shape.startswith("count("):
        return "count"
    single = "," not in shape and any(module in shape for module in _EXTREMES)
    return "min_max" if single else None


def refuse_answered_counts(version: Version) -> None:
    """Answers are withheld by wording, so a count in unusual words could keep its own."""
    for question in version.questions():
        if question.split == TRAIN and question.golds and question_type(question) == "count":
            raise InputError(
                f"{version.path}: the count {question.question_id} has its answer; "
                "add its kind to the plan's --Splits-withheld"
            )


def written_questions(version: Version, split: str) -> list[Question]:
    return [q for q in version.questions() if q.split == split and q.origin == PRACTICE_ORIGIN]


def true_plays(version: Version) -> dict[str, list[Span]]:
    """The plays that each rule-written question is about, after its filter if it has one."""
    marked: dict[str, dict[str, list[Span]]] = defaultdict(lambda: defaultdict(list))
    for mark in version.marks():
        marked[mark.question_id][mark.module].append((mark.start, mark.end))
    return {key: sets["filter"] or sets["find"] for key, sets in marked.items()}


def shortcut_sums(
    predictor: Predictor, questions: list[Question], plays: dict[str, list[Span]]
) -> dict[str, Sums]:
    """By gold programs. A rule-written question counts only if it is about several plays."""
    extremes = [q for q in questions if question_type(q) == "min_max"]
    asked = [q for q in extremes if len(plays.get(q.question_id, ())) != 1]
    executions = predictor.inspect(
        [(q.passage_id, q.question, parse(q.program or "")) for q in asked]
    )
    found = defaultdict(list)
    for question, execution in zip(asked, executions, strict=True):
        for column, share in _shares(execution, plays.get(question.question_id, [])):
            found[column].append((question.passage_id, 100 * share))
    return {column: passage_sums(values) for column, values in found.items()}


def watch(version: Version, predictor: Predictor) -> Callable[[], dict[str, float]]:
    """What a run logs after each epoch, on rule-written validation questions."""
    written, plays = written_questions(version, VALIDATION), true_plays(version)
    predictor.expect(asked := [q for q in written if question_type(q) == "min_max"])
    return lambda: {k: mean_score(v) for k, v in shortcut_sums(predictor, asked, plays).items()}


def _shares(execution: Prediction, plays: list[Span]) -> Iterator[tuple[str, float]]:
    """The input's share on one number, and the share that lies evenly on the true plays."""
    for step in (step for step in execution.steps if step.node.module in _EXTREMES):
        mass = step.grounded[0].exp()  # [T]
        yield "shortcut_written" if plays else "shortcut", mass.max().item()
        if plays:
            on_each = [mass[execution.item.passage.covering(play)].sum().item() for play in plays]
            yield "overlap", sum(min(share, 1 / len(plays)) for share in on_each)
