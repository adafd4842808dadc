"""The tables of Gupta, Singh, Gardner and Roth (2021), and where ours go in them."""

from dataclasses import dataclass

from experiments.plan import PAIRED_SHARES, SHARES
from experiments.results import MODULE_COLUMNS
from paired_nmn.trials import ALL, NONE, UNTIED

COMMONEST, BASELINE = "commonest answer", "baseline"
# Rows that need no run of their own, and the sums in which other runs record them.
UNTRAINED = {COMMONEST: "sums.commonest", BASELINE: "sums.baseline"}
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

TABLES = {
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
        ("faithfulness", *MODULE_COLUMNS.values(), "inside", "shortcut", "disagreement"),
        {
            NONE: (46.3, 14.3, 21.0, 30.6, 0.9, 1.4),
            UNTIED: (),
            ALL: (13.0, 4.4, 5.7, 8.3, 1.4, 1.2),
        },
        ("faithfulness", "inside"),
    ),
    "few-answers": Table(
        "few-answers",
        _SCORES,
        {
            f"{share}-{row}": ()
            for share in SHARES
            for row in ((NONE, UNTIED, ALL) if share in PAIRED_SHARES else (NONE,))
        },
        gains=(
            *((f"{share}-{a}", f"{share}-{b}") for share in PAIRED_SHARES for a, b in _MAIN),
            ("tenth-all", "fifth-none"),
            ("third-all", "two-thirds-none"),
        ),
    ),
    "held-out": Table(
        "held-out",
        _SCORES,
        dict.fromkeys((COMMONEST, NONE, UNTIED, ALL), ()),
        gains=(*_MAIN, (ALL, COMMONEST)),
    ),
    "table-3a": Table(
        "complex-arithmetic",
        _SCORES,
        {"mtmsn": (67.3, 44.1), NONE: (64.3, 29.5, 42.1), UNTIED: (), ALL: (67.2, 47.2, 54.7)},
    ),
    "table-3b": Table(
        "filter-argmax",
        _SCORES,
        {"mtmsn": (67.5, 59.3), NONE: (65.0, 55.6, 59.7), UNTIED: (), ALL: (65.5, 62.3, 71.5)},
    ),
    "table-4": Table(
        "min-max-count",
        ("f1", "f1_min_max", "f1_count", "faithfulness", "f1_gold_programs"),
        {
            NONE: (57.4, 82.1, 36.2, 110.4),
            UNTIED: (),
            "max-min": (60.9, 85.5, 39.7, 56.5),
            "max-count": (60.8, 81.4, 43.0, 99.2),
            ALL: (71.1, 85.4, 58.8, 25.9),
        },
        (*_F1, "faithfulness"),
        (*_MAIN, (ALL, "max-min"), (ALL, "max-count")),
    ),
    "default": Table("default", (*_SCORES, "faithfulness"), dict.fromkeys((NONE, UNTIED, ALL), ())),
    "paper-preset": Table(
        "paper-preset",
        (*_SCORES, "faithfulness", "shortcut"),
        {BASELINE: (), NONE: ()},
        ("f1",),
        ((NONE, BASELINE),),
    ),
}
