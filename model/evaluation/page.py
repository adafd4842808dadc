"""Explanations of one question as a page, side by side."""

from collections.abc import Sequence

from model.core.language import Node
from model.core.output.pages import render
from model.core.output.terminal import printable
from model.core.text import content_stems
from model.evaluation.explanation import Explanation
from model.runs import Run


def explanation_page(
    explained: Sequence[tuple[Run, Explanation]],
    gold: str = "",
    accepted: str = "",
    gold_program: str | None = None,
) -> str:
    columns = [
        {"name": printable(run.name), "pairs": _pairs(run), "explanation": explanation}
        | {"twins": _twins(explanation, [other for _, other in explained])}
        for run, explanation in explained
    ]
    return render(
        __package__,
        "explanation.html",
        question=explained[0][1].question,
        columns=columns,
        gold=gold,
        accepted=accepted,
        gold_program=gold_program,
    )


def matching_step(ours: Explanation, at: int, theirs: Explanation) -> int | None:
    """The step of `theirs` that runs the same modules as our step `at`, on the nearest words."""
    step = ours.subprogram(at)
    words, candidates = _argument_words(step), _steps_like(step, theirs)
    if len(candidates) == len(_steps_like(step, ours)) == 1:
        return candidates[0]  # whichever words each parser chose for it

    def overlap(other_at: int) -> float:
        other = _argument_words(theirs.subprogram(other_at))
        return len(words & other) / len(words | other) if words or other else 1

    nearest_first = sorted(candidates, key=lambda other_at: abs(at - other_at))
    return max(filter(overlap, nearest_first), key=overlap, default=None)


def _steps_like(step: Node, shown: Explanation) -> list[int]:
    return [at for at in range(len(shown.steps)) if shown.subprogram(at).shape == step.shape]


def _argument_words(step: Node) -> set[str]:
    return content_stems(" ".join(node.argument for node in step.post_order()))


def _twins(ours: Explanation, everyone: list[Explanation]) -> list[list[int | None]]:
    return [
        [at if one is ours else matching_step(ours, at, one) for one in everyone]
        for at in range(len(ours.steps))
    ]


def _pairs(run: Run) -> str:
    pairs = run.settings.pairs
    return pairs if pairs == "none" or run.settings.pair_weight else f"{pairs}, at a weight of 0"
