"""From an execution's tensors to an explanation. A step is described by its output's type."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, repeat

from torch import Tensor

from model.base import BaseNetwork, Prediction
from model.core.errors import InputError
from model.core.language import Node, Type
from model.core.mentions import find_numbers
from model.core.text import Span
from model.encoding.codes import code_date, number_text
from model.encoding.features import PassagePieces, Pieces
from model.encoding.packing import Item
from model.evaluation.explanation import ExplainedStep, Explanation, Ranked, Shade
from model.evaluation.predict import Predictor, Request
from model.evaluation.words import Weights, word_mass, word_peaks
from model.nmn.exact.symbolic import Outcomes
from model.nmn.execution.inspection import StepOutput
from model.tensors import NEVER

TOP = 8  # entries of a ranking
UNLIKELY = 0.005  # entries below this are left out, unless first
SPAN_CUT = 0.1  # an attention's spans are the runs of words with this share of its peak
CONTEXT = 20  # characters shown before a span, and half as many after
FAINT = 0.02  # lighter shades are left out
AT_ONCE = 256  # questions whose tensors are held


def explain(
    network: BaseNetwork, passage: str, question: str, program: Node | None = None
) -> Explanation:
    return next(explain_many(network, [(passage, question, program)]))


def explain_many(
    network: BaseNetwork, requests: Sequence[tuple[str, str, Node | None]]
) -> Iterator[Explanation]:
    """Answer by the parser's program or the given one. A black-box model gives no steps."""
    for *_, program in requests:
        if program and not network.vocabulary:
            raise InputError("program: a black-box model runs none")
        if program and (lacking := network.lacking(program)):
            raise InputError(f"program: the run was trained without the module '{lacking[0]}'")
    predictor = Predictor(network, {passage: passage for passage, *_ in requests})
    return explanations(predictor, requests, typed=True)


def explanations(
    predictor: Predictor, requests: Sequence[Request], typed: bool
) -> Iterator[Explanation]:
    """Unless `typed`, the parser chooses a given program's arguments."""
    for start in range(0, len(requests), AT_ONCE):
        yield from map(_explanation, predictor.inspect(requests[start : start + AT_ONCE], typed))


def _explanation(execution: Prediction) -> Explanation:
    passage, question = (pieces.text for pieces in execution.item)
    steps: list[ExplainedStep] = []
    waiting: list[int] = []  # steps whose parent is still to come
    for output in execution.steps:
        first = len(waiting) - len(output.node.children)
        step = _step(output, execution.item, tuple(waiting[first:]), steps)
        if execution.reason and not (all(step.read) and all(steps[at].top for at in step.inputs)):
            step = replace(step, top=(), read=(), wins=(), passage=())  # it had nothing to work on
        steps.append(step)
        waiting[first:] = [len(steps) - 1]
    if steps and execution.reason:  # what the last step gave is not the run's result
        steps[-1] = replace(steps[-1], top=())
    elif steps and steps[-1].type == Type.SPANS:
        steps[-1] = _as_answered(steps, execution)
    shown = str(execution.program) if execution.program else None
    notes = tuple(_notes(execution, steps))
    return Explanation(
        passage,
        question,
        execution.answer,
        shown,
        tuple(steps),
        notes,
        execution.reason,
        execution.confidence,
    )


def _step(
    step: StepOutput, item: Item, inputs: tuple[int, ...], earlier: list[ExplainedStep]
) -> ExplainedStep:
    output, passage, ruled_out = step.output, item.passage, 0.0
    if isinstance(output, Outcomes):
        outcomes = zip(output.codes.tolist(), output.log_p.exp().tolist(), strict=True)
        top = _values(outcomes, step.node.type, passage.unit)
        ruled_out = max(1 - output.log_p.exp().sum().item(), 0)
        # It has no attention of its own, so show what it read, or else what it was given.
        layers = [word_peaks(mass.exp(), passage) for mass in step.grounded] or [
            {(shade.start, shade.end): shade.weight for shade in earlier[at].passage}
            for at in inputs
        ]
        shading = {word: max(one.get(word, 0) for one in layers) for word in chain(*layers)}
    elif step.node.type is Type.SPANS:
        shading = word_peaks(output.sigmoid(), passage)
        runs = _runs(shading, min(0.5, max(shading.values())))
        top = _ranked(_span(run, passage, max(shading[word] for word in run)) for run in runs)
    else:
        shading, mass = _against_peak(output, passage), word_mass(output, passage)
        runs = _runs(shading, SPAN_CUT)
        top = _ranked(_span(run, passage, sum(mass[word] for word in run)) for run in runs)
    return ExplainedStep(
        step.node.module,
        step.node.argument,
        str(step.node.type),
        inputs,
        top,
        tuple(_reading(mass, passage) for mass in step.grounded),
        () if step.winner is None else tuple(step.winner.exp().tolist()),
        _shades(_against_peak(step.argument, item.question)),
        _shades(shading),
        ruled_out,
    )


def _as_answered(steps: list[ExplainedStep], execution: Prediction) -> ExplainedStep:
    """The last step of a span answer, listing what the answer was read from."""
    root, passage = steps[-1], execution.item.passage
    if (at := execution.option) is not None:
        top = Ranked(execution.answer[0], _chance_of_winning(steps, root, at))
        return replace(root, top=(top,), question=steps[at].question, passage=steps[at].passage)
    inside = word_peaks(execution.steps[-1].output.sigmoid(), passage)
    spans = []
    for start, end in execution.spans:
        peak = max(p for (first, last), p in inside.items() if first < end and last > start)
        spans.append(_span([(start, end)], passage, peak))
    return replace(root, top=tuple(spans))


def _chance_of_winning(steps: list[ExplainedStep], step: ExplainedStep, option: int) -> float:
    """That every comparison from `step` down to the option picks its side."""
    return sum(
        chance * (at == option or _chance_of_winning(steps, steps[at], option))
        for at, chance in zip(step.inputs, step.wins or repeat(1.0), strict=False)
    )


def _reading(log_mass: Tensor, passage: PassagePieces) -> tuple[Ranked, ...]:
    """The numbers, or the dates, that log mass [T] lies on."""
    places = set((log_mass > NEVER / 2).nonzero().flatten().tolist())
    numeric = places == {mention.position for mention in passage.numbers}
    mentions, kind = (passage.numbers, Type.NUMBER) if numeric else (passage.dates, Type.DATE)
    if ("numbers" if numeric else "dates") in passage.absent:
        return ()  # and not the dummy that stands in for them
    mass = log_mass.exp().tolist()
    return _values(((code, mass[at]) for code, at, _ in mentions), kind, passage.unit)


def _values(outcomes: Iterable[tuple[int, float]], kind: Type, unit: int) -> tuple[Ranked, ...]:
    totals: dict[int, float] = defaultdict(float)
    for code, chance in outcomes:
        totals[code] += chance
    return _ranked(Ranked(_value_text(code, kind, unit), p) for code, p in totals.items() if p > 0)


def _value_text(code: int, kind: Type, unit: int) -> str:
    return (str(code_date(code)) or "no date") if kind is Type.DATE else number_text(code, unit)


def _ranked(entries: Iterable[Ranked]) -> tuple[Ranked, ...]:
    best = sorted(entries, key=lambda entry: -entry.probability)[:TOP]
    return (*best[:1], *(entry for entry in best[1:] if entry.probability >= UNLIKELY))


def _against_peak(log_weights: Tensor, pieces: Pieces) -> Weights:
    return word_peaks((log_weights - log_weights.max()).exp(), pieces)


def _runs(weights: Weights, cut: float) -> list[list[Span]]:
    return [list(run) for taken, run in groupby(weights, lambda w: weights[w] >= cut) if taken]


def _span(run: list[Span], passage: Pieces, probability: float) -> Ranked:
    text, start, end = passage.text, run[0][0], run[-1][1]
    left = min((first for first, _ in passage.words if first >= start - CONTEXT), default=start)
    right = max((last for _, last in passage.words if last <= end + CONTEXT // 2), default=end)
    return Ranked(text[start:end], probability, text[left:start], text[end:right])


def _shades(weights: Weights) -> tuple[Shade, ...]:
    return tuple(Shade(*word, round(w, 3)) for word, w in sorted(weights.items()) if w >= FAINT)


def _notes(execution: Prediction, steps: list[ExplainedStep]) -> Iterator[str]:
    item = execution.item
    bounded = any(step.module == "question-num" for step in steps)
    if bounded and not find_numbers(item.question.text):
        outcome = "nothing" if execution.reason else "0"
        yield f"The question states no number, so question-num gives {outcome}."
    if item.passage.measures:
        yield f"The steps show numbers converted to {' and '.join(item.passage.measures)}."
    if item.passage.lost:
        yield f"The run does not read the passage's last {item.passage.lost:,} wordpieces."
    if execution.reason:
        yield f"No answer, because {execution.reason}."
        return
    if execution.option is not None:
        yield "The answer is the option that wins the comparison, in the question's own words."
    root = steps[-1] if steps and steps[-1].type in (Type.COMPOSED, Type.YEARS) else None
    if root and root.top and root.top[0].text != execution.digits and not item.question.asked.scale:
        yield "The answer passes over a doubtful result of 0, or has the question's sign or unit."
