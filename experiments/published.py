"""The tables of Gupta, Singh, Gardner and Roth (2021), and where ours go in them."""

from dataclasses import dataclass

from experiments.plan import HELD_OUT, ON_A_GPU, REMEDIES
from experiments.results import MODULE_COLUMNS
from paired_nmn.trials import ALL, NONE, UNTIED

COMMONEST, BASELINE = "commonest answer", "baseline"
# Rows that need no run of their own. For each column, the sums in which other runs record it.
UNTRAINED = {
    COMMONEST: {column: f"sums.commonest.{column}" for column in ("f1_count", "f1_written_count")},
    BASELINE: {"f1": "sums.baseline"},
}
_MAIN = ((ALL, UNTIED), (ALL, NONE))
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
        "iid",
        ("validation_f1", "f1", "em", "f1_gold_programs"),
        {
            "mtmsn": (66.2, 72.8, 70.3),
            NONE: (62.6, 70.3, 67.0),
            UNTIED: (),
            "found": (66.0, 71.0, 67.8),
            "template": (66.2, 72.3, 69.2),
            "generated": (63.7, 71.2, 68.4),
            ALL: (66.3, 73.5, 70.5),
        },
        gains=(*_MAIN, *((row, NONE) for row in ("found", "template", "generated"))),
    ),
    "table-2": Table(
        "iid",
        ("faithfulness", *MODULE_COLUMNS.values(), "inside", "disagreement"),
        {
            NONE: (46.3, 14.3, 21.0, 30.6, 0.9, 1.4),
            UNTIED: (),
            ALL: (13.0, 4.4, 5.7, 8.3, 1.4, 1.2),
        },
        ("faithfulness", "inside"),
    ),
    ON_A_GPU: Table(
        ON_A_GPU,
        ("f1_min_max", "f1_count", "faithfulness", "shortcut"),
        {NONE: (82.1, 36.2, 110.4), ALL: (), "supervised": (85.4, 58.8, 25.9)},
        ("f1_count", "faithfulness", "shortcut"),
        ((ALL, NONE), ("supervised", NONE)),
    ),
    "table-3": Table(
        "complex-arithmetic",
        _SCORES,
        {"mtmsn": (67.3, 44.1), NONE: (64.3, 29.5, 42.1), UNTIED: (), ALL: (67.2, 47.2, 54.7)},
    ),
    "presets": Table(
        "presets",
        (*_SCORES, "faithfulness"),
        dict.fromkeys((BASELINE, "quick", "starter", "best"), ()),
        gains=(),
    ),
    "default": Table("default", (*_SCORES, "faithfulness"), dict.fromkeys((NONE, UNTIED, ALL), ())),
    "paper-preset": Table(
        "paper-preset",
        (*_SCORES, "faithfulness"),
        {BASELINE: (), NONE: ()},
        ("f1",),
        ((NONE, BASELINE),),
    ),
}
