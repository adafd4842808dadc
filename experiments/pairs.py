"""Precision and recall of the pairing rules on labelled pairs.

`--draw FILE` instead writes a random sample to label, without any verdict of the strict rule.
"""

import random
import sys
from argparse import Namespace
from pathlib import Path

from experiments.command import Figures, Study
from experiments.labels import SAMPLE_SIZE, read_labels, write_sample
from experiments.ledger import read_rows
from model.core.errors import InputError
from model.core.files import digest
from model.core.tables import read_table, to_rows
from model.core.versions import Version
from pipeline.pairs.mining.matching import RULES, Candidate, best_matches
from pipeline.reports.sweep import scores_of_version
from pipeline.store.outputs import is_built

LABELS = Path(__file__).parents[1] / "results" / "pair-labels.csv"
THRESHOLD = 0.6
COLUMNS = ("question_id", "node", "partner_id", "partner_node", "arguments", "same")
TEXTS = ("argument", "partner_argument")


def stored_candidates(version: Version, artifacts: Path) -> list[Candidate]:
    scores = scores_of_version(version, artifacts)
    if "found" not in scores or not is_built(folder := scores["found"][0]):
        raise InputError(f"{artifacts}: lacks the scores of {version.id}; build it with found")
    return to_rows(Candidate, read_table(folder / "candidates.parquet"))


def identity(candidate: Candidate) -> tuple[str, ...]:
    """Names a candidate without its text. The hash shows when other rules changed that text."""
    nodes = candidate.question_id, candidate.node, candidate.partner_id, candidate.partner_node
    return *map(str, nodes), digest([candidate.argument, candidate.partner_argument])[:8]


def draw(candidates: list[Candidate], seen: list[Path], out: Path) -> Figures:
    """Among the non-identical pairs that the paper's rule makes, leaving out those in `seen`."""
    known = {frozenset(map(row.get, TEXTS)) for path in seen for _, row in read_rows(path, TEXTS)}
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
    rows = [
        [*identity(each), "", each.argument, each.partner_argument]
        for each in random.Random(0).sample(pool, min(SAMPLE_SIZE, len(pool)))
    ]
    return write_sample(out, [*COLUMNS, *TEXTS], rows)


def accuracy(labelled: dict[Candidate, bool], rule: str) -> Figures:
    kept = [same for candidate, same in labelled.items() if RULES[rule](candidate)]
    return {
        "labelled pairs kept": len(kept),
        "of which true": sum(kept),
        "precision": round(100 * sum(kept) / max(len(kept), 1), 1),
        "recall": round(100 * sum(kept) / max(sum(labelled.values()), 1), 1),
    }


def measure(args: Namespace) -> Figures:
    version = Version.open(args.artifact, args.artifacts)
    candidates = stored_candidates(version, args.artifacts)
    if args.draw:
        return draw(candidates, args.seen, args.draw)
    labels = read_labels(args.labels, COLUMNS)
    labelled = {c: labels[key] for c in candidates if (key := identity(c)) in labels}
    if not labelled:
        raise InputError(f"{args.labels}: no label fits a candidate of this version")
    by_rule = {rule: accuracy(labelled, rule) for rule in RULES}
    return {"version": version.id, "labelled": len(labelled)} | by_rule


COMMAND = Study("pairs", __doc__, measure)
COMMAND.add_version()
COMMAND.add_argument("--labels", type=Path, default=LABELS, help="a labelled sample")
COMMAND.add_argument("--draw", type=Path, metavar="FILE", help="write a sample to label")
COMMAND.add_argument("--seen", type=Path, nargs="+", default=[], help="samples not to draw again")

if __name__ == "__main__":
    sys.exit(COMMAND.main())
