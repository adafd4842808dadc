"""One chart: what each row gains over the network without pairs, here and in the paper."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib import rc_context
from matplotlib.figure import Figure

from model.core.files import atomic_file
from model.evaluation.compare import CONFIDENCE, Difference


class Gain(NamedTuple):
    label: str
    ours: Difference
    published: float | None


def draw_chart(gains: Sequence[Gain], path: Path) -> None:
    figure = Figure(figsize=(7.5, 1.3 + 0.3 * len(gains)), layout="constrained")
    axes, places = figure.subplots(), range(len(gains))
    axes.axvline(0, color="0.7", linewidth=1)
    axes.hlines(places, [gain.ours.low for gain in gains], [gain.ours.high for gain in gains])
    means = [gain.ours.mean for gain in gains]
    axes.plot(means, places, "o", label=f"Here, with its {CONFIDENCE}% interval")
    published = [float("nan") if gain.published is None else gain.published for gain in gains]
    axes.plot(published, places, "D", markerfacecolor="none", label="The paper")
    axes.set_yticks(places, [gain.label for gain in gains])
    axes.set(xlabel="Test F1 above the network without pairs", ylim=(len(gains) - 0.5, -0.5))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    # Without a date or random ids, the same results give the same file.
    with rc_context({"svg.hashsalt": "", "svg.fonttype": "none"}), atomic_file(path) as temporary:
        figure.savefig(temporary, format="svg", metadata={"Date": None, "Creator": None})
