"""The tables of Gupta, Singh, Gardner and Roth (2021), and where ours go in them."""

from dataclasses import dataclass

from experiments.plan import HELD_OUT, PAPER, REMEDIES, SUPERVISED
from experiments.results import MODULE_COLUMNS
from paired_nmn.trials import ALL, NONE, UNTIED

COMMONEST, BASELINE = "commonest answer", "baseline"
# Rows that need no run of their own. For each column, the sums in which other runs record it.
UNTRAINED = {
    COMMONEST: {column: f"sums.commonest.{column}" for column in ("f1_count", "f1_written_count")},
    BASELINE: {"f1": "sums.baseline"},
}
_MAIN = ((ALL, UNTIED), (ALL, NONE))
_PAPER_GAINS = ((ALL, NONE), (SUPERVISED, NONE))
_F1 = ("f1", "f1_gold_programs")


@dataclass(frozen=True)
class Table:
    experiment: str
    columns: tuple[str, ...]
    rows: dict[str, tuple[float | None, ...]]  # the paper's figures, as far as it has them
    intervals: tuple[str, ...] = _F1  # the columns whose gain is shown
    gains: tuple[tuple[str, str], ...] = _MAIN  # a row, and the one that it is measured against

    def published(self, row: str, column: str) -> float | None:
        return dict(zip(self.columns, self.rows[row], strict=False)).get(column)


_SCORES = ("validation_f1", *_F1)
_OF_ALL = ("validation_f1", "f1", "em", "faithfulness")
_ANSWERS = ("f1_min_max", "f1_count", "f1_written_min_max", "f1_written_count")
_STEPS = ("faithfulness", "shortcut", "shortcut_written", "overlap")
_HELD_OUT_ROWS = dict.fromkeys((NONE, UNTIED, ALL, *REMEDIES), ())
_HELD_OUT_GAINS = (*_MAIN, *((row, UNTIED) for row in REMEDIES))

TABLES = {
    "cheat-steps": Table("cheat", _STEPS, {NONE: (110.4,), UNTIED: (), ALL: (25.9,)}, _STEPS),
    "cheat-answers": Table(
        "cheat",
        _ANSWERS,
        {COMMONEST: (), NONE: (82.1, 36.2), UNTIED: (), ALL: (85.4, 58.8)},
        _ANSWERS,
    ),
    "held-out-steps": Table(HELD_OUT, _STEPS, {**_HELD_OUT_ROWS}, _STEPS, _HELD_OUT_GAINS),
    "held-out-answers": Table(
        HELD_OUT, _ANSWERS, {COMMONEST: (), **_HELD_OUT_ROWS}, _ANSWERS, _HELD_OUT_GAINS
    ),
    "table-1": Table(
        PAPER,
        ("validation_f1", "f1", "em", "f1_gold_programs"),
        {
            BASELINE: (),
            "mtmsn": (66.2, 72.8, 70.3),
            NONE: (62.6, 70.3, 67.0),
            ALL: (66.3, 73.5, 70.5),
            SUPERVISED: (),
            "bert-base": (62.6, 70.3, 67.0),
        },
        ("f1",),
        (*_PAPER_GAINS, (NONE, BASELINE)),
    ),
    "table-2": Table(
        PAPER,
        ("faithfulness", *MODULE_COLUMNS.values(), "inside", "disagreement"),
        {
            NONE: (46.3, 14.3, 21.0, 30.6, 0.9, 1.4),
            ALL: (13.0, 4.4, 5.7, 8.3, 1.4, 1.2),
            SUPERVISED: (),
        },
        ("faithfulness", "inside"),
        _PAPER_GAINS,
    ),
    "table-4": Table(
        PAPER,
        ("f1_min_max", "f1_count", "shortcut"),
        {NONE: (82.1, 36.2), ALL: (85.4, 58.8), SUPERVISED: ()},
        ("f1_min_max", "f1_count", "shortcut"),
        ((ALL, NONE),),
    ),
    "table-3": Table(
        "complex-arithmetic",
        _SCORES,
        {"mtmsn": (67.3, 44.1), NONE: (64.3, 29.5, 42.1), UNTIED: (), ALL: (67.2, 47.2, 54.7)},
    ),
    "presets": Table(
        "presets",
        _OF_ALL,
        dict.fromkeys((BASELINE, "quick", "starter", "best"), ()),
        gains=(),
    ),
    "default": Table("default", _OF_ALL, dict.fromkeys((NONE, UNTIED, ALL), ()), ("f1",)),
}
