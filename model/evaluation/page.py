"""Explanations of one question as a page, side by side."""

from collections.abc import Iterator, Sequence

from model.core.language import Node
from model.core.output.pages import render
from model.core.output.terminal import printable
from model.core.text import content_stems
from model.evaluation.explanation import Explanation, Shade
from model.runs import Run


def explanation_page(
    explained: Sequence[tuple[Run, Explanation]], gold: str = "", gold_program: str | None = None
) -> str:
    columns = [
        {"name": printable(run.path), "pairs": _pairs(run), "explanation": explanation}
        | {"twins": _twins(explanation, [other for _, other in explained])}
        for run, explanation in explained
    ]
    return render(
        __package__,
        "explanation.html",
        question=explained[0][1].question,
        columns=columns,
        gold=gold,
        gold_program=gold_program,
        segments=_segments,
    )


def notebook_fragment(explanation: Explanation) -> str:
    return render(__package__, "notebook.html", shown=explanation, segments=_segments)


def matching_step(ours: Explanation, at: int, theirs: Explanation) -> int | None:
    """The step of `theirs` that does most nearly the job of our step `at`."""
    step = ours.subprogram(at)
    words = _argument_words(step)

    def likeness(other_at: int) -> tuple[float, ...]:
        other = theirs.subprogram(other_at)
        other_words = _argument_words(other)
        return (
            other.module == step.module,
            (at + 1, other_at + 1) == (len(ours.steps), len(theirs.steps)),  # both answer
            other.type == step.type,
            len(other.children) == len(step.children),
            len(words & other_words) / max(len(words | other_words), 1),
            -abs(at - other_at),
        )

    return max(range(len(theirs.steps)), key=likeness, default=None)


def _argument_words(step: Node) -> set[str]:
    return content_stems(" ".join(node.argument for node in step.post_order()))


def _twins(ours: Explanation, everyone: list[Explanation]) -> list[list[int | None]]:
    return [[matching_step(ours, at, one) for one in everyone] for at in range(len(ours.steps))]


def _pairs(run: Run) -> str:
    pairs = run.settings.pairs
    return pairs if pairs == "none" or run.settings.pair_weight else f"{pairs}, at a weight of 0"


def _segments(text: str, shades: Sequence[Shade]) -> Iterator[tuple[str, float]]:
    """The whole text, in parts that each have one weight."""
    position = 0
    for shade in shades:
        yield text[position : shade.start], 0
        yield text[shade.start : shade.end], shade.weight
        position = shade.end
    yield text[position:], 0
