"""Filling the marked parts of the experiments page from the recorded results alone."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from experiments.chart import Panels, draw_curves
from experiments.plan import HELD_OUT
from experiments.published import BORROWED, TABLES, UNTRAINED, Table
from experiments.results import Results
from model.core.errors import InputError
from model.core.files import write_text
from model.evaluation.intervals import Difference, Sums, mean_score, paired_difference

NOT_RUN = "not run"
# Each column's title, and what its questions are called.
COLUMNS = {
    "validation_f1": ("Validation F1", "validation"),
    "validation_f1_written": ("Written documents", "written"),
    "f1": ("Test F1", "test"),
    "em": ("Test EM", ""),
    "f1_gold_programs": ("With gold programs", ""),
    "f1_min_max": ("Extremes", "extremes"),
    "f1_count": ("Counts", "counts"),
    "f1_written_count": ("Practice counts", "practice counts"),
    "faithfulness": ("Faithfulness", "annotated"),
    "inside": ("Inside", ""),
    "shortcut": ("Shortcut", ""),
    "disagreement": ("Disagreement", ""),
}
_PANELS = {"cheat": "Counts have answers", HELD_OUT: "No count has an answer"}

Recorded = dict[str, Any]  # a run's line and its details


class Page:
    def __init__(self, results: Results) -> None:
        lines = results.ledger.lines()
        self.runs = [results.details(name) | line for name, line in lines.items()]

    def write(self, path: Path) -> None:
        """Fill the page's marked parts. A new page has nothing but those."""
        if not self.runs:
            raise InputError(f"{path}: there are no recorded runs to draw")
        parts = {name: partial(self._table, table) for name, table in TABLES.items()}
        parts["chart"] = partial(self._chart, path.with_suffix(".svg"))
        blank = "\n".join(f"## {name}\n\n<!-- {name} -->\n<!-- /{name} -->\n" for name in parts)
        text = path.read_text(encoding="utf-8") if path.exists() else blank
        for name, part in parts.items():
            before, _, rest = text.partition(start := f"<!-- {name} -->\n")
            _, end, after = rest.partition(f"<!-- /{name} -->")
            if not end:
                raise InputError(f"{path}: lacks the lines <!-- {name} --> and <!-- /{name} -->")
            text = f"{before}{start}\n{part()}\n\n{end}{after}"
        write_text(path, text)

    def _row(self, experiment: str, row: str) -> list[Recorded]:
        if keys := UNTRAINED.get(row):
            runs = [run for run in self.runs if run["experiment"] == experiment]
            return [_untrained(run, keys) for run in runs if run.keys() >= {*keys.values()}][:1]
        names = BORROWED.get(row), (experiment, row)
        return [run for run in self.runs if (run["experiment"], run["row"]) in names]

    def _gain(self, table: Table, row: str, against: str, column: str) -> Difference | None:
        before, after = (_sums(self._row(table.experiment, r), column) for r in (against, row))
        if not all(side and all(side) for side in (before, after)):
            return None
        try:
            return paired_difference(before, after)
        except InputError as error:
            raise InputError(
                f"{table.experiment}/{row} and {table.experiment}/{against}: {error}; "
                "delete the older lines of runs.csv and run them again"
            ) from error

    def _table(self, table: Table) -> str:
        lines: list[list[object]] = []
        for row in table.rows:
            runs = self._row(table.experiment, row)
            cells = [
                _beside(_mean(runs, column), table.published(row, column))
                for column in table.columns
            ]
            lines.append([row, ("-" if row in UNTRAINED else len(runs)) or NOT_RUN, *cells])
        for row, against in table.gains:
            if any(gains := [self._gain(table, row, against, column) for column in table.columns]):
                lines.append([f"**{row} minus {against}**", "-", *(gain or "-" for gain in gains)])
        parts = [_markdown(["Row", "Seeds", *(COLUMNS[name][0] for name in table.columns)], lines)]
        if runs := [run for row in table.rows for run in self._row(table.experiment, row)]:
            parts.append(_sizes(runs, table.columns))
        return "\n\n".join(parts)

    def _chart(self, path: Path) -> str:
        panels: Panels = defaultdict(lambda: defaultdict(list))
        for run in self.runs:
            if title := _PANELS.get(run["experiment"]):
                panels[title][run["row"]].append(run["shortcut_curve"])
        if not panels:
            return ""
        draw_curves(panels, path)
        return f"![The shortcut against the updates, for each row]({path.name})"


def _untrained(run: Recorded, keys: dict[str, str]) -> Recorded:
    """A run's sizes, with the scores that it recorded for a row without training."""
    sizes = {k: v for k, v in run.items() if k not in COLUMNS and not k.startswith("sums.")}
    sums = {f"sums.{column}": run[key] for column, key in keys.items()}
    return sizes | sums | {column: mean_score(run[key]) for column, key in keys.items()}


def _sums(runs: Sequence[Recorded], column: str) -> list[Sums]:
    return [run.get(f"sums.{column}", {}) for run in runs]


def _mean(runs: Sequence[Recorded], column: str) -> str | None:
    values = [run[column] for run in runs if run.get(column) is not None]
    if not values:
        return None
    form = ".2f" if column == "disagreement" else ".1f"
    return f"{fmean(values):{form}}" + (f" ± {stdev(values):{form}}" if len(values) > 1 else "")


def _beside(ours: str | None, published: float | None) -> str:
    return (ours or "-") + ("" if published is None else f" *({published:.1f})*")


def _sizes(runs: Sequence[Recorded], columns: Sequence[str]) -> str:
    """Each fact once if the runs agree on it, and otherwise all of its values."""

    def either(values: Iterable[float]) -> str:
        return " or ".join(f"{value:,}" for value in sorted(set(values)))

    scored = [
        f"{either(sum(count for _, count in one.values()) for one in sums)} {name}"
        for column in columns
        if (name := COLUMNS[column][1]) and (sums := list(filter(None, _sums(runs, column))))
    ]
    trained = either(run["training"]["questions"] for run in runs)
    updates = either(run["updates"] for run in runs)
    return f"Real training questions: {trained}. Updates: {updates}. Scored: {', '.join(scored)}."


def _markdown(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in (header, rule, *rows))
