"""The tables of Gupta, Singh, Gardner and Roth (2021), and where ours go in them."""

from collections.abc import Sequence
from dataclasses import dataclass

from experiments.plan import HELD_OUT, PAPER, REMEDIES, SUPERVISED, WITHOUT
from paired_nmn.trials import ALL, NONE, UNTIED

COMMONEST, BASELINE = "commonest answer", "baseline"
# Rows that need no run of their own. For each column, the sums in which other runs record it.
UNTRAINED = {
    COMMONEST: {column: f"sums.commonest.{column}" for column in ("f1_count", "f1_written_count")},
    BASELINE: {"f1": "sums.baseline"},
}
# Rows that also show runs of another table's experiment, and their names there.
BORROWED = {"quick": ("default", ALL), "starter": ("presets", "starter")}
_MAIN = ((ALL, UNTIED), (ALL, NONE))


@dataclass(frozen=True)
class Table:
    experiment: str
    columns: tuple[str, ...]
    rows: dict[str, tuple[float | None, ...]]  # the paper's figures, as far as it has them
    gains: Sequence[tuple[str, str]] = ()  # a row, and the one that it is measured against

    def published(self, row: str, column: str) -> float | None:
        return dict(zip(self.columns, self.rows[row], strict=False)).get(column)


_OF_ALL = ("validation_f1", "f1", "em", "faithfulness")

TABLES = {
    "presets": Table("presets", _OF_ALL, dict.fromkeys((BASELINE, "quick", "best", "starter"), ())),
    "without": Table(
        "starter",
        ("validation_f1", "validation_f1_written"),
        dict.fromkeys(("starter", *WITHOUT), ()),
        [("starter", "no-pairs")],
    ),
    "cheat": Table(
        "cheat",
        ("faithfulness", "shortcut", "f1_min_max", "f1_count"),
        {NONE: (110.4, None, 82.1, 36.2), UNTIED: (), ALL: (25.9, None, 85.4, 58.8)},
        [(ALL, UNTIED)],
    ),
    HELD_OUT: Table(
        HELD_OUT,
        ("faithfulness", "shortcut", "f1_count", "f1_written_count"),
        dict.fromkeys((COMMONEST, NONE, UNTIED, ALL, *REMEDIES), ()),
        [(row, UNTIED) for row in (ALL, *REMEDIES)],
    ),
    "default": Table(
        "default",
        ("f1", "faithfulness", "disagreement"),
        dict.fromkeys((NONE, UNTIED, ALL), ()),
        _MAIN,
    ),
    "compositional": Table(
        "complex-arithmetic",
        ("f1", "f1_gold_programs"),
        {"mtmsn": (44.1,), NONE: (29.5, 42.1), UNTIED: (), ALL: (47.2, 54.7)},
        _MAIN,
    ),
    PAPER: Table(
        PAPER,
        ("f1", "faithfulness", "inside", "disagreement"),
        {
            BASELINE: (),
            "mtmsn": (72.8,),
            NONE: (70.3, 46.3),
            ALL: (73.5, 13.0),
            SUPERVISED: (),
            "bert-base": (70.3, 46.3),
        },
        [(ALL, NONE), (SUPERVISED, NONE)],
    ),
}
