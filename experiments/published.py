"""The tables and counts of Gupta, Singh, Gardner and Roth (2021), and where ours go in them."""

from dataclasses import dataclass
from typing import Any

from experiments.plan import TRIED, TUNING
from experiments.results import MODULE_COLUMNS
from model.core.report import format_table
from model.core.tables import SPLITS
from model.core.versions import Version

REFERENCE = "none"  # the row that the others are measured against


@dataclass(frozen=True)
class Table:
    experiment: str
    columns: tuple[str, ...]
    rows: dict[str, tuple[float | None, ...]]  # the paper's figures, as far as it has them
    intervals: tuple[str, ...] = ()  # the columns whose gain is shown

    def published(self, row: str, column: str) -> float | None:
        return dict(zip(self.columns, self.rows[row], strict=False)).get(column)


_COMPOSITIONAL = ("validation_f1", "f1", "f1_gold_programs")

TABLES = {
    "table-1": Table(
        "iid",
        ("validation_f1", "validation_em", "f1", "em", "f1_gold_programs"),
        {
            "mtmsn": (66.2, 62.4, 72.8, 70.3),
            "none": (62.6, 58.0, 70.3, 67.0),
            "found": (66.0, 61.5, 71.0, 67.8),
            "template": (66.2, 61.4, 72.3, 69.2),
            "generated": (63.7, 58.9, 71.2, 68.4),
            "all": (66.3, 61.6, 73.5, 70.5),
            "all-paper-rule": (),
        },
        ("validation_f1", "f1", "f1_gold_programs"),
    ),
    "table-2": Table(
        "iid",
        ("f1", "faithfulness", *MODULE_COLUMNS.values(), "inside", "shortcut"),
        {
            "none": (70.3, 46.3, 14.3, 21.0, 30.6, 0.9, 1.4),
            "found": (71.0,),
            "template": (72.3,),
            "generated": (71.2,),
            "all": (73.5, 13.0, 4.4, 5.7, 8.3, 1.4, 1.2),
            "all-paper-rule": (),
        },
        ("faithfulness", "inside"),
    ),
    "table-3a": Table(
        "complex-arithmetic",
        _COMPOSITIONAL,
        {"mtmsn": (67.3, 44.1), "none": (64.3, 29.5, 42.1), "all": (67.2, 47.2, 54.7)},
        ("f1", "f1_gold_programs"),
    ),
    "table-3b": Table(
        "filter-argmax",
        _COMPOSITIONAL,
        {"mtmsn": (67.5, 59.3), "none": (65.0, 55.6, 59.7), "all": (65.5, 62.3, 71.5)},
        ("f1", "f1_gold_programs"),
    ),
    "table-4": Table(
        "min-max-count",
        ("f1", "f1_min_max", "f1_count", "faithfulness", "inside"),
        {
            "none": (57.4, 82.1, 36.2, 110.4),
            "max-min": (60.9, 85.5, 39.7, 56.5),
            "max-count": (60.8, 81.4, 43.0, 99.2),
            "max-min-count": (71.1, 85.4, 58.8, 25.9),
        },
        ("f1", "f1_min_max", "f1_count", "faithfulness", "inside"),
    ),
    "tuning": Table(
        TUNING, ("validation_f1", "shortcut", "disagreement", "minutes"), dict.fromkeys(TRIED, ())
    ),
    "best": Table(
        "best",
        ("f1", "em", "faithfulness", "inside", "f1_all", "minutes"),
        {"all": (73.5, 70.5, 13.0)},
    ),
}

PAPER_SET_QUESTIONS = (18_299, 2_460, 2_456)  # by split


def format_counts(version: Version) -> str:
    """A version's questions and pairs, beside the paper's."""
    counts: dict[str, Any] = version.manifest["counts"]
    paired = counts["paired_questions"]
    generated = {pair.partner_id for pair in version.pairs() if pair.source == "generated"}
    rows = [
        *(
            [f"{split} questions of the paper set", counts["paper_set"][split], published]
            for split, published in zip(SPLITS, PAPER_SET_QUESTIONS, strict=True)
        ),
        ["found pairs", counts["pairs"].get("found", 0), 7_018],
        ["questions with a found partner", paired.get("found", 0), 6_039],
        ["questions with a template partner", paired.get("template", 0), 10_882],
        ["generated partners", len(generated), 2_632],
        ["questions with a generated partner", paired.get("generated", 0), 2_079],
    ]
    return format_table(["", f"version {version.id}", "paper"], rows)
