"""Explanations of one question as a page, side by side."""

from collections.abc import Iterator, Sequence

from model.core.pages import render
from model.core.report import printable
from model.evaluation.explanation import Explanation, Shade
from model.runs import Run


def explanation_page(explained: Sequence[tuple[Run, Explanation]]) -> str:
    columns = [
        {"name": printable(run.path), "pairs": _pairs(run), "explanation": explanation}
        for run, explanation in explained
    ]
    return render(
        __package__,
        "explanation.html",
        question=explained[0][1].question,
        columns=columns,
        segments=_segments,
    )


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
