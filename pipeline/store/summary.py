"""A version's headline counts and a few of its pairs."""

from textwrap import shorten
from typing import Any

from model.core.output.terminal import format_table
from model.core.tables import SPLITS
from model.core.versions import Version


def described_pairs(version: Version) -> list[dict[str, Any]]:
    """The pairs, each with the words of its two questions."""
    questions = version.table("questions")
    texts = dict(
        zip(questions["question_id"].to_pylist(), questions["question"].to_pylist(), strict=True)
    )
    return [
        pair | {"question": texts[pair["question_id"]], "partner": texts[pair["partner_id"]]}
        for pair in version.table("pairs").to_pylist()
    ]


def spread(rows: list[Any], most: int) -> list[Any]:
    """Up to `most` rows, evenly spaced, since neighbours share a passage."""
    count = min(most, len(rows))
    return [rows[(2 * at + 1) * len(rows) // (2 * count)] for at in range(count)]


def example_pairs(version: Version, per_source: int) -> list[dict[str, Any]]:
    pairs = described_pairs(version)
    return [
        pair
        for source in version.manifest["sources"]
        for pair in spread([pair for pair in pairs if pair["source"] == source], per_source)
    ]


def format_pairs(pairs: list[dict[str, Any]]) -> str:
    rows = []
    for pair in pairs:
        ours = pair["question_id"], *_cut(pair["question"], pair["argument"])
        theirs = pair["partner_id"], *_cut(pair["partner"], pair["partner_argument"])
        rows += [[pair["source"], pair["score"], *ours], ["", None, *theirs]]
    return format_table(["source", "score", "id", "question, then partner", "tied argument"], rows)


def format_counts(version_id: str, counts: dict[str, Any]) -> str:
    by_split = [
        [split, *(counts[key][split] for key in ("questions", "programs", "paper_set"))]
        for split in SPLITS
    ]
    by_source = [[s, n, counts["paired_questions"][s]] for s, n in counts["pairs"].items()]
    parts = [
        f"Version {version_id}, with {counts['passages']:,} passages",
        format_table(["split", "questions", "programs", "paper set"], by_split),
    ]
    if by_source:
        parts.append(format_table(["source", "pairs", "questions"], by_source))
    return "\n\n".join(parts)


def summary(version: Version) -> str:
    counts, pairs = format_counts(version.id, version.manifest["counts"]), example_pairs(version, 2)
    return f"{counts}\n\n{format_pairs(pairs)}" if pairs else counts


def _cut(question: str, argument: str) -> list[str]:
    return [shorten(question, 72, placeholder=" ..."), shorten(argument, 40, placeholder=" ...")]
