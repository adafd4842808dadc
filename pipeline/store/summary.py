"""A version's headline counts and a few of its pairs."""

import shlex
from collections import Counter
from pathlib import Path
from textwrap import shorten
from typing import Any

from model.core.output.terminal import format_table
from model.core.tables import SPLITS, TRAIN
from model.core.versions import Version

FEW_QUESTIONS = 1000  # with a program, to train a new network on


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


def next_steps(version: Version, artifacts: Path) -> str:
    counts, place = version.manifest["counts"], f"--artifact {version.id}"
    if artifacts != Path("artifacts"):
        place += f" --artifacts {shlex.quote(str(artifacts))}"
    if not (programs := counts["programs"][TRAIN]):
        return (
            "It has no pairs and nothing to train on, as no training question has a program. "
            f"See why with:\n  paired-nmn show {place.removeprefix('--artifact ')}"
        )
    lines, paired = [], any(counts["pairs"].values())
    if not paired:
        lines.append(f"It has no pairs, as {_why_unpaired(version)}.")
    if programs < FEW_QUESTIONS:
        lines.append(f"With only {programs:,} questions to learn from, add --init starter below.")
    lines.append("Train on it with:" if paired else "To train without pairs, run:")
    return "\n".join([*lines, f"  paired-nmn train {place} --out runs/{version.id}"])


def _why_unpaired(version: Version) -> str:
    if not (sources := ", ".join(version.manifest["sources"])):
        return "[PairingDataset] sources names none"
    if reasons := Counter(row.reason for row in version.refused()).most_common(3):
        counted = ", ".join(f"{count:,} as {reason}" for reason, count in reasons)
        return f"every candidate from {sources} was refused ({counted})"
    return f"its sources ({sources}) gave no training question a partner"


def _cut(question: str, argument: str) -> list[str]:
    return [shorten(question, 72, placeholder=" ..."), shorten(argument, 40, placeholder=" ...")]
