"""One chart: what pairs are worth in answers."""

from pathlib import Path
from statistics import fmean

from matplotlib import rc_context
from matplotlib.figure import Figure

from model.core.files import atomic_file

Curves = dict[str, dict[float, list[float]]]  # by row and share of the answers, each seed's F1


def draw_curves(curves: Curves, path: Path) -> None:
    figure = Figure(figsize=(6.5, 3.6), layout="constrained")
    axes = figure.subplots()
    for (row, curve), marker in zip(curves.items(), "os^", strict=False):
        [line] = axes.plot(list(curve), list(map(fmean, curve.values())), marker=marker, label=row)
        for share, scores in curve.items():
            axes.plot([share] * len(scores), scores, "_", color=line.get_color(), alpha=0.6)
    shares = sorted({share for curve in curves.values() for share in curve})
    axes.set(xscale="log", xlabel="Training questions with an answer", ylabel="Test F1")
    axes.set_xticks(shares, [f"{share:.0%}" for share in shares])
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, title="Mean, with a dash for each seed")
    # Without a date or random ids, the same results give the same file.
    with rc_context({"svg.hashsalt": "", "svg.fonttype": "none"}), atomic_file(path) as temporary:
        figure.savefig(temporary, format="svg", metadata={"Date": None, "Creator": None})
