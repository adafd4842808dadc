"""How many of a source's partners are right, by a labelled random sample.

A partner is right if it is grammatical and asks for what the tied step means.
`--draw FILE` writes a sample to label. Only its first four columns need be kept.
"""

import random
import sys
from argparse import Namespace
from pathlib import Path

from experiments.command import Figures, Study
from experiments.labels import SAMPLE_SIZE, read_labels, write_sample
from model.core.language import parse
from model.core.versions import Version

LABELS = Path(__file__).parents[1] / "results" / "partner-labels.csv"
COLUMNS = ("source", "question_id", "partner_id", "right")
SOURCES = ("template", "generated")  # experiments.pairs measures found pairs


def measure(args: Namespace) -> Figures:
    version = Version.open(args.artifact, args.artifacts)
    # The last tie of a link is the highest step that its two programs share.
    links = {(pair.source, pair.question_id, pair.partner_id): pair for pair in version.pairs()}
    pools = {source: sorted(link for link in links if link[0] == source) for source in SOURCES}
    if args.draw:
        questions, rows = {q.question_id: q for q in version.questions()}, []
        for pool in pools.values():
            for link in random.Random(args.seed).sample(pool, min(SAMPLE_SIZE, len(pool))):
                asked, partner = questions[link[1]], questions[link[2]]
                step = list(parse(asked.program or "").post_order())[links[link].node]
                rows.append([*link, "", asked.question, str(step), partner.question])
        return write_sample(args.draw, [*COLUMNS, "question", "tied_step", "partner"], rows)
    labels, figures = read_labels(args.labels, COLUMNS), {}
    for source, pool in pools.items():
        kept = [labels[link] for link in pool if link in labels]
        figures[source] = {"labelled": len(kept), "of which right": sum(kept)}
    return {"version": version.id} | figures


COMMAND = Study("partners", __doc__, measure)
COMMAND.add_version()
COMMAND.add_argument("--labels", type=Path, default=LABELS, help="a labelled sample")
COMMAND.add_argument("--draw", type=Path, metavar="FILE", help="write a sample to label")
COMMAND.add_argument("--seed", type=int, default=0, help="of that sample")

if __name__ == "__main__":
    sys.exit(COMMAND.main())
