"""One chart: how the cheat grows with training."""

from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from experiments.plan import REMEDIES
from model.core.files import atomic_file
from paired_nmn.trials import ROWS

Curve = list[tuple[int, float]]  # updates, and the shortcut after them
Panels = dict[str, dict[str, list[Curve]]]  # by title and row, each seed's curve

_COLOURS = {row: f"C{at}" for at, row in enumerate(ROWS | REMEDIES)}


def draw_curves(panels: Panels, path: Path) -> None:
    figure = Figure(figsize=(8, 3.4), layout="constrained")
    [every], lines = figure.subplots(1, len(panels), sharey=True, squeeze=False), {}
    for axes, (title, rows) in zip(every, sorted(panels.items()), strict=True):
        for row, curves in rows.items():
            (updates, *_), shares = np.array(curves).transpose(2, 0, 1)  # [seeds, epochs]
            [lines[row]] = axes.plot(updates, shares.mean(0), color=_COLOURS[row])
            axes.fill_between(updates, shares.min(0), shares.max(0), fc=_COLOURS[row], alpha=0.15)
        axes.set(title=title, xlabel="Updates")
        axes.spines[["top", "right"]].set_visible(False)
    every[0].set(ylabel="Shortcut, written (%)")
    shown = [row for row in _COLOURS if row in lines]
    figure.legend(
        list(map(lines.__getitem__, shown)), shown, loc="outside right center", frameon=False
    )
    # Without a date or random ids, the same results give the same file.
    with rc_context({"svg.hashsalt": "", "svg.fonttype": "none"}), atomic_file(path) as temporary:
        figure.savefig(temporary, format="svg", metadata={"Date": None, "Creator": None})
