"""How many of a source's partners are right, by a labelled random sample.

A partner is right if it is grammatical and asks for what the tied step means.
`--draw FILE` writes a sample to label. Only its first four columns need be kept.
"""

import argparse
import csv
import random
import sys
from pathlib import Path

from benchmarks.pairs import SAMPLE_SIZE, read_rows
from model.core.errors import InputError
from model.core.language import parse
from model.core.output.commands import run_command
from model.core.output.terminal import format_table
from model.core.versions import Version

LABELS = Path(__file__).parents[1] / "results" / "partner-labels.csv"
COLUMNS = ("source", "question_id", "partner_id", "right")
SOURCES = ("template", "generated")  # benchmarks.pairs measures found pairs


def draw(version: Version, seed: int, out: Path) -> None:
    questions = {question.question_id: question for question in version.questions()}
    # The last tie of a link is the highest step that its two programs share.
    links = {(pair.source, pair.question_id, pair.partner_id): pair for pair in version.pairs()}
    with out.open("x", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*COLUMNS, "question", "tied_step", "partner"])
        for source in SOURCES:
            pool = sorted(link for link in links if link[0] == source)
            for link in random.Random(seed).sample(pool, min(SAMPLE_SIZE, len(pool))):
                asked, partner = questions[link[1]], questions[link[2]]
                step = list(parse(asked.program or "").post_order())[links[link].node]
                writer.writerow([*link, "", asked.question, step, partner.question])


def measure(args: argparse.Namespace) -> None:
    version = Version.open(args.version, args.artifacts)
    if args.draw:
        draw(version, args.seed, args.draw)
        return
    links = {(pair.source, pair.question_id, pair.partner_id) for pair in version.pairs()}
    labels, table = read_rows(args.labels, COLUMNS), []
    for line, row in enumerate(labels, start=2):
        if row["right"] not in ("0", "1"):
            raise InputError(f"{args.labels}: line {line}: 'right' is neither 0 nor 1")
    for source in SOURCES:
        own = [row for row in labels if row["source"] == source]
        kept = [row for row in own if tuple(row[name] for name in COLUMNS[:3]) in links]
        table.append([source, len(own), len(kept), sum(row["right"] == "1" for row in kept)])
    print(format_table(["source", "labelled", f"still in {version.id}", "of which right"], table))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version", nargs="?", default="latest", help="an id, tag or path")
    parser.add_argument("--artifacts", type=Path, default=Path("artifacts"))
    parser.add_argument("--labels", type=Path, default=LABELS, help="a labelled sample")
    parser.add_argument("--draw", type=Path, metavar="FILE", help="write a sample to label")
    parser.add_argument("--seed", type=int, default=0, help="of that sample")
    parser.set_defaults(action=measure)
    sys.exit(run_command(parser.parse_args()))
