"""What an ablation's scores say of pairs, for the answers and for the steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any, Self

from model.core.output.terminal import format_table
from model.evaluation.intervals import (
    CONFIDENCE,
    Difference,
    fold_difference,
    mean_score,
    paired_difference,
)
from paired_nmn.trials import ALL, NONE, UNTIED

Scores = dict[str, Any]  # of a run: each measure's sums by passage, and its `faithfulness`

_CAUSES = {UNTIED: "the paired loss", NONE: "training with pairs"}  # of `all`'s lead on each
_COLUMNS = ("f1", "spread", "disagreement", "net_agreement", "faithfulness")
_LEGEND = (
    "The baseline does not read, and attends evenly. Lower disagreement and faithfulness are\n"
    "better, but vague attention lowers them too, so the steps are judged by net agreement."
)


@dataclass(frozen=True)
class Ablation:
    version: str
    folds: int
    questions: int
    passages: int
    rows: dict[str, dict[str, Any]]  # each has the `_COLUMNS`, and its F1 by seed, `seeds`
    baseline: dict[str, float | None]  # its `f1`, and the `faithfulness` of uniform attention
    gains: dict[str, Difference]  # in F1
    step_gains: dict[str, Difference]  # in net agreement, if there are held-out partners
    verdict: str

    @classmethod
    def of(
        cls, version: str, folds: int, runs: Mapping[str, list[Scores]], baseline: float
    ) -> Self:
        """Each row's `runs` are ordered by seed, and then by fold."""
        rows = {row: _row(own, folds) for row, own in runs.items()}
        gains, step_gains, sentences = {}, {}, []
        for row, cause in _CAUSES.items():
            name, sides = f"{ALL} minus {row}", (runs[row], runs[ALL])
            gains[name] = _gain(sides, "f1", folds)
            said = [verdict(cause, "the answers", gains[name], "F1")]
            if rows[ALL]["net_agreement"] is not None:
                step_gains[name] = _gain(sides, "net_agreement", folds)
                said.append(verdict(cause, "the steps", step_gains[name], "in net agreement"))
            if max(rows[row]["f1"], rows[ALL]["f1"]) <= baseline:
                said = [
                    f"The rows {row} and {ALL} have not learned, as neither beats the baseline's "
                    f"F1 of {baseline:.1f}.\n  To judge {cause}, train for longer, on more "
                    "questions, or with --init starter."
                ]
            sentences += said
        if not step_gains:
            sentences.append("The steps are not judged, as no scored question has a partner.")
        sizes = [int(n) for run in runs[ALL][:folds] for _, n in run["f1"].values()]
        guesser = {"f1": baseline, "faithfulness": _faithfulness(runs[ALL], "uniform")}
        scored = version, folds, sum(sizes), len(sizes)
        return cls(*scored, rows, guesser, gains, step_gains, "\n".join(sentences))

    def __str__(self) -> str:
        where = f"in {self.folds} folds" if self.folds > 1 else "of validation"
        keys = [key for key in _COLUMNS if self.rows[ALL][key] is not None]
        named = self.rows | {"baseline": self.baseline}
        header = ["row", "F1", *(key.replace("_", " ") for key in keys[1:])]
        gains = [[name, gain, self.step_gains.get(name)] for name, gain in self.gains.items()]
        parts = [
            f"Version {self.version}: {self.questions:,} questions on {self.passages:,} passages "
            f"{where}, predicted programs, {len(self.rows[ALL]['seeds'])} seeds",
            format_table(header, [[name, *map(row.get, keys)] for name, row in named.items()]),
            _LEGEND,
            format_table(["gain", f"F1 [{CONFIDENCE}%]", f"net agreement [{CONFIDENCE}%]"], gains),
            self.verdict,
        ]
        return "\n\n".join(parts)


def _row(runs: list[Scores], folds: int) -> dict[str, Any]:
    f1 = [_mean(runs[at : at + folds], "f1") for at in range(0, len(runs), folds)]
    row: dict[str, Any] = {"f1": fmean(f1), "spread": stdev(f1), "seeds": f1}
    for key in ("disagreement", "net_agreement"):
        row[key] = _mean(runs, key) if any(run[key] for run in runs) else None
    return row | {"faithfulness": _faithfulness(runs, "overall")}


def _mean(runs: list[Scores], key: str) -> float:
    return mean_score(*(run[key] for run in runs))


def _faithfulness(runs: list[Scores], key: str) -> float | None:
    return fmean(run["faithfulness"][key] for run in runs) if runs[0]["faithfulness"] else None


def _gain(sides: Sequence[list[Scores]], key: str, folds: int) -> Difference:
    before, after = ([run[key] for run in runs if run[key]] for runs in sides)
    return fold_difference(before, after, folds) if folds > 1 else paired_difference(before, after)


def verdict(cause: str, judged: str, gain: Difference, unit: str) -> str:
    low, high = gain.low, gain.high
    if low is None or high is None or low == high:
        why = gain.reason or "the scores do not vary"
        return f"Nothing can be said of what {cause} does to {judged}: {why}."
    if low > 0:
        return f"{cause.capitalize()} helps {judged}, by {low:.1f} to {high:.1f} {unit}."
    if high < 0:
        return f"{cause.capitalize()} hurts {judged}, by {-high:.1f} to {-low:.1f} {unit}."
    return (
        f"No effect of {cause} on {judged} is shown: it may cost {abs(low):.1f} {unit}, or add "
        f"{high:.1f}.\n  With this data and these seeds, a gain under {high - gain.mean:.1f} "
        "passes for noise."
    )
