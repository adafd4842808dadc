"""How well modules attend to the spans that Subramanian et al. (2020) annotated for them."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, cast

from torch import Tensor

from model.base import Prediction
from model.core.language import Node, call, find
from model.core.mentions import find_dates, find_numbers
from model.core.output.terminal import warn
from model.core.tables import Annotation, Question
from model.core.text import Span, tokenize
from model.evaluation.predict import Predictor
from model.evaluation.words import Weights, word_mass
from model.tensors import FLOOR

# The paper's columns, in its order, with the labels that each one scores.
COLUMNS = {
    "find": ("find-events", "find-one-event", "find-two-events"),
    "filter": ("after-filter-events",),
    "num-date": ("find-nums", "ground-two-nums", "ground-two-dates"),
    "project": ("relocate",),
    "min-max": ("after-max-event", "after-min-event"),
}
_COLUMN_OF = {label: column for column, labels in COLUMNS.items() for label in labels}
_EVENT_TYPE = re.compile(r"(count|num|max|min|relocate)_(max|min)?(filter)?find_qtype")
_COMPARISONS = {
    "number_comparison": ("num", r"\b(?:small|few|low)(?:er|est)\b|\ble(?:ss|ast)\b"),
    "date_comparison": ("date", r"\b(?:first|earlier|forst|firts)\b"),
}


@dataclass
class Tally:
    """One model's costs, or uniform attention's."""

    costs: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    inside: list[float] = field(default_factory=list)

    def add(self, column: str, attentions: Sequence[Weights], spans: Sequence[Span]) -> None:
        """Two attentions under one label are merged by their elementwise maximum."""
        merged = {word: max(weights[word] for weights in attentions) for word in attentions[0]}
        self.costs[column].append(
            -sum(math.log(max(FLOOR, _mass_in(merged, [span]))) for span in spans)
        )
        if column == "find":
            self.inside.append(fmean(_mass_in(weights, spans) for weights in attentions))

    def summary(self, questions: int) -> dict[str, Any]:
        by_module = {name: round(fmean(c), 2) for name in COLUMNS if (c := self.costs.get(name))}
        return {
            "overall": round(sum(map(sum, self.costs.values())) / questions, 2),
            "by_module": by_module,
            "inside": round(100 * fmean(self.inside or [0]), 2),
        }


def annotated_program(program_type: str, question: str) -> Node | None:
    """The program that the annotators described, without its string arguments."""
    events = find("")
    if program_type == "yeardiff_find_qtype":
        return call("time-diff-single", events)
    if program_type == "yeardiff_find2_qtype":
        return call("time-diff", events, events)
    if program_type in _COMPARISONS:
        kind, smaller = _COMPARISONS[program_type]
        direction = "lt" if re.search(smaller, question, re.IGNORECASE) else "gt"
        return call("spans", call(f"{kind}-compare-{direction}", events, events))
    if not (match := _EVENT_TYPE.fullmatch(program_type)):
        return None
    root, extreme, filtered = match.groups()
    events = call("filter", events) if filtered else events
    if extreme := extreme or (root in ("max", "min") and root):
        events = call(f"find-{extreme}-num", events)
    if root == "relocate":
        return call("spans", call("project", events))
    return call("count" if root == "count" else "find-num", events)


def faithfulness(
    predictor: Predictor, questions: Sequence[Question], annotations: Iterable[Annotation]
) -> dict[str, Any] | None:
    """The metric on those of `questions` that are annotated, beside uniform attention's."""
    gold: dict[str, dict[str, list[Span]]] = defaultdict(lambda: defaultdict(list))
    program_types = {}
    for row in annotations:
        gold[row.question_id][row.label].append((row.start, row.end))
        program_types[row.question_id] = row.program_type
    annotated = [question for question in questions if question.question_id in gold]
    runnable = [
        (question, program)
        for question in annotated
        if (program := annotated_program(program_types[question.question_id], question.question))
        and not predictor.network.lacking(program)
    ]
    executions = predictor.inspect([(q.passage_id, q.question, p) for q, p in runnable])
    ran = [(q, one) for (q, _), one in zip(runnable, executions, strict=True) if one.steps]
    if skipped := len(annotated) - len(ran):
        warn(f"faithfulness leaves out {skipped:,} questions, whose programs the run cannot run")
    if not ran:
        return None
    ours, uniform = Tally(), Tally()
    for question, execution in ran:
        passage = execution.item.passage
        for label, spans in gold[question.question_id].items():
            if (column := _COLUMN_OF.get(label)) and (outputs := _outputs(execution, column)):
                ours.add(column, [word_mass(output, passage) for output in outputs], spans)
                uniform.add(column, [_uniform(passage.text, label, spans)], spans)
    reference = uniform.summary(len(ran))
    return ours.summary(len(ran)) | {
        "uniform": reference["overall"],
        "uniform_by_module": reference["by_module"],
        "uniform_inside": reference["inside"],
        "occurrences": {column: len(ours.costs[column]) for column in reference["by_module"]},
        "questions": len(ran),
    }


def _outputs(execution: Prediction, column: str) -> list[Tensor]:
    """The log weights [T] that a column scores."""
    steps = execution.steps
    if column == "num-date":  # as in the paper, find-num's own reading is not scored
        return [mass for step in steps if step.node.module != "find-num" for mass in step.grounded]
    modules = ("find-max-num", "find-min-num") if column == "min-max" else (column,)
    return [cast(Tensor, step.output) for step in steps if step.node.module in modules]


def _uniform(passage: str, label: str, spans: Sequence[Span]) -> Weights:
    """Even weights on all words or, where a module reads numbers or dates, on those."""
    words = [(token.start, token.end) for token in tokenize(passage)]
    if _COLUMN_OF[label] == "num-date":
        mentions = find_dates(passage) if label.endswith("dates") else find_numbers(passage)
        # With the annotated ones, or a mention that we cannot read would flatter every model.
        targets = [*spans, *((mention.start, mention.end) for mention in mentions)]
        words = [word for word in words if _overlaps(word, targets)]
    return {word: 1 / len(words) for word in words}


def _mass_in(weights: Weights, spans: Sequence[Span]) -> float:
    return sum(weight for word, weight in weights.items() if _overlaps(word, spans))


def _overlaps(word: Span, spans: Sequence[Span]) -> bool:
    return any(word[0] < end and start < word[1] for start, end in spans)
