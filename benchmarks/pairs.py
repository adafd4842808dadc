"""Precision and recall of the pairing rules on labelled pairs, and what each rule keeps.

`--draw FILE` instead writes a random sample to label, without any verdict of the strict rule.
"""

import argparse
import csv
import random
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from model.core.errors import InputError
from model.core.files import digest, write_json
from model.core.output.commands import run_command
from model.core.output.terminal import format_table
from model.core.tables import DROP_ORIGIN, SEARCHED, read_table, to_rows
from model.core.versions import Version
from pipeline.pairs.mining.matching import RULES, Candidate, best_matches
from pipeline.pairs.templates.pairing import template_pairs
from pipeline.reports.sweep import scores_of_version
from pipeline.store.outputs import is_built

LABELS = Path(__file__).parents[1] / "results" / "pair-labels.csv"
SAMPLE_SIZE = 100
THRESHOLD = 0.6
COLUMNS = ("question_id", "node", "partner_id", "partner_node", "arguments", "same")


@dataclass(frozen=True)
class Labelled:
    candidate: Candidate
    same: bool


def stored_candidates(version: Version, artifacts: Path) -> dict[str, list[Candidate]]:
    folders = {name: folder for name, (folder, _) in scores_of_version(version, artifacts).items()}
    if "found" not in folders or not all(map(is_built, folders.values())):
        raise InputError(f"{artifacts}: lacks the scores of {version.id}; build it with found")
    return {
        source: to_rows(Candidate, read_table(folder / "candidates.parquet"))
        for source, folder in folders.items()
    }


def identity(candidate: Candidate) -> tuple[str, ...]:
    """Names a candidate without its text. The hash shows when other rules changed that text."""
    nodes = candidate.question_id, candidate.node, candidate.partner_id, candidate.partner_node
    return *map(str, nodes), digest([candidate.argument, candidate.partner_argument])[:8]


def read_rows(path: Path, columns: tuple[str, ...]) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        reader = csv.DictReader(file)
        if missing := [name for name in columns if name not in (reader.fieldnames or ())]:
            raise InputError(f"{path}: line 1: no column '{missing[0]}'")
        return list(reader)


def draw(candidates: list[Candidate], seen: list[Path], out: Path) -> None:
    """Among the non-identical pairs that the paper's rule makes, leaving out those in `seen`."""
    rows = [row for path in seen for row in read_rows(path, ("argument", "partner_argument"))]
    known = {frozenset((row["argument"], row["partner_argument"])) for row in rows}
    differing = {
        (c.question_id, c.node, c.partner_id, c.partner_node): c
        for c in candidates
        if c.argument != c.partner_argument
    }
    pool = [
        differing[pair.question_id, pair.node, pair.partner_id, pair.partner_node]
        for pair in best_matches(differing.values(), "found", THRESHOLD, "paper")
        if frozenset((pair.argument, pair.partner_argument)) not in known
    ]
    with out.open("x", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*COLUMNS, "argument", "partner_argument"])
        for each in random.Random(0).sample(pool, min(SAMPLE_SIZE, len(pool))):
            writer.writerow([*identity(each), "", each.argument, each.partner_argument])
    print(f"Wrote a sample of the {len(pool):,} pairs to {out}")


def read_labels(path: Path, candidates: list[Candidate]) -> tuple[list[Labelled], int]:
    """The labelled candidates, and the number of labels that fit none."""
    rows = read_rows(path, COLUMNS)
    for line, row in enumerate(rows, start=2):
        if row["same"] not in ("0", "1"):
            raise InputError(f"{path}: line {line}: 'same' is neither 0 nor 1")
    asked = {row["question_id"] for row in rows}
    known = {identity(each): each for each in candidates if each.question_id in asked}
    labelled = [
        Labelled(known[key], row["same"] == "1")
        for row in rows
        if (key := tuple(row[name] for name in COLUMNS[:-1])) in known
    ]
    if not labelled:
        raise InputError(f"{path}: no label fits a candidate of this version")
    return labelled, len(rows) - len(labelled)


def accuracy(labelled: list[Labelled], rule: str) -> dict[str, Any]:
    kept = [each.same for each in labelled if RULES[rule](each.candidate)]
    true = sum(each.same for each in labelled)
    return {
        "labelled pairs kept": len(kept),
        "of which true": sum(kept),
        "precision": round(100 * sum(kept) / max(len(kept), 1), 1),
        "recall": round(100 * sum(kept) / max(true, 1), 1),
    }


def template_counts(version: Version) -> dict[str, int]:
    """The paper's templates go beside its rule, and ours beside ours."""
    asked = [
        q for q in version.questions() if q.origin == DROP_ORIGIN and q.program_rule != SEARCHED
    ]
    return {
        "paper": len(template_pairs(asked, "paper").pairs),
        "strict": len(template_pairs(asked, "extended").pairs),
    }


def measure(args: argparse.Namespace) -> None:
    version = Version.open(args.version, args.artifacts)
    candidates = stored_candidates(version, args.artifacts)
    if args.draw:
        draw(candidates["found"], args.seen, args.draw)
        return
    labelled, stale = read_labels(args.labels, candidates["found"])
    templates = template_counts(version)
    rules = {
        rule: accuracy(labelled, rule)
        | {f"{s} pairs": len(best_matches(c, s, THRESHOLD, rule)) for s, c in candidates.items()}
        | {"template pairs": templates[rule]}
        for rule in RULES
    }
    print(f"Version {version.id}: {len(labelled)} labelled pairs; {stale} more labels fit none\n")
    rows = [[name, *(rules[rule][name] for rule in rules)] for name in rules["paper"]]
    print(format_table(["", *rules], rows))
    if args.out:
        write_json(args.out, {"version": version.id, "labelled": len(labelled), **rules})


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pairs", description=__doc__)
    parser.add_argument("version", nargs="?", default="latest", help="an id, tag or path")
    parser.add_argument("--artifacts", type=Path, default=Path("artifacts"))
    parser.add_argument("--labels", type=Path, default=LABELS, help="a labelled sample")
    parser.add_argument("--out", type=Path, help="also write the figures to this JSON file")
    parser.add_argument("--draw", type=Path, metavar="FILE", help="write a sample to label")
    parser.add_argument(
        "--seen", type=Path, nargs="+", default=[], help="CSV files of arguments not to draw again"
    )
    parser.set_defaults(action=measure)
    return run_command(parser.parse_args())


if __name__ == "__main__":
    sys.exit(main())
