"""Charts of scores and thresholds. matplotlib is slow to import, so it is imported on use."""

import base64
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from model.core.files import atomic_file

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")
_KEPT, _DROPPED, _THRESHOLD = "#2360c4", "#c3cad4", "#c2410c"
_BINS = 50  # from 0 to 1


def histogram(scores: Sequence[float], threshold: float | None) -> str:
    """A data URL of the scores' histogram, grey up to the threshold."""
    figure, axes = _chart(6, 2.6)
    cut = -float("inf") if threshold is None else threshold
    low, high = min(0, *scores), max(1, *scores)  # a user's own scores may lie anywhere
    sides = [[s for s in scores if s <= cut], [s for s in scores if s > cut]]
    axes.hist(sides, _BINS, range=(low, high), stacked=True, color=[_DROPPED, _KEPT], rwidth=0.88)
    if threshold is not None:
        axes.axvline(threshold, color=_THRESHOLD, linestyle="--", label=f"threshold {threshold:g}")
        axes.legend(loc="upper left", frameon=False)
    axes.set(xlabel="score", ylabel="pairs")
    picture = io.BytesIO()
    figure.savefig(picture, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"


def draw_sweep(result: Mapping[str, list[dict[str, Any]]], path: Path) -> None:
    figure, axes = _chart(7, 4)
    for source, cuts in result.items():
        points = sorted((cut["threshold"], cut["pairs"], cut["questions"]) for cut in cuts)
        thresholds, pairs, questions = zip(*points, strict=True)
        [line] = axes.plot(thresholds, pairs, marker="o", label=f"{source}: pairs")
        axes.plot(thresholds, questions, ".--", c=line.get_color(), label=f"{source}: questions")
    axes.set(xlabel="threshold (BERTScore F1)", ylabel="kept above it", ylim=(0, None))
    axes.legend(frameon=False)
    with atomic_file(path) as temporary:
        figure.savefig(temporary, format=path.suffix[1:].lower(), dpi=150)


def _chart(width: float, height: float) -> tuple["Figure", "Axes"]:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure((width, height), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.grid(axis="y", alpha=0.25)
    axes.set_axisbelow(True)
    return figure, axes
