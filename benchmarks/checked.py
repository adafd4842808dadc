"""What checked partners add, in short runs on differences alone.

They are compared with no partners, and with themselves untied. All rows take the same updates. No
test passage is read.
"""

import argparse
import sys

from benchmarks.ties import add_trial_flags, run_trials
from model.core.metric import score
from model.core.output.commands import run_command
from model.core.tables import DROP_ORIGIN, TEST, VALIDATION, Question, to_table
from model.core.versions import Version
from model.evaluation.predict import Predictor
from model.nmn.network import Network
from paired_nmn.demo.study import ROWS
from pipeline.store.publish import publish

SHORT = {
    "pairs": "checked,template",
    "reader": "none",
    "practice": 0,
    "frozen_share": 0.5,
    "learning_rate": 3e-4,
    "epochs": 2,
    "batch_questions": 16,
}


def narrowed(version: Version, real: list[Question]) -> Version:
    """A sister version that has no other real questions."""
    written = [q for q in version.questions() if q.origin != DROP_ORIGIN]
    tables = {name: version.table(name) for name in ("passages", "pairs", "probes", "marks")}
    kept = {question.question_id for question in real}
    pairs = tables["pairs"]
    tables["pairs"] = pairs.filter([key in kept for key in pairs["question_id"].to_pylist()])
    tables["questions"] = to_table(Question, [*real, *written])
    return publish(version.path.parents[1], tables, {"sources": version.manifest["sources"]})


def benchmark(args: argparse.Namespace) -> None:
    source = Version.open(args.artifact, args.artifacts)
    real = [q for q in source.questions() if q.program_rule == "difference" and q.split != TEST]
    real = [question for question in real if question.origin == DROP_ORIGIN]
    version, scored = narrowed(source, real), [q for q in real if q.split == VALIDATION]

    def measure(network: Network) -> dict[str, float]:
        answers = Predictor(network, version.passages()).answers(scored)
        return {"questions": len(scored), "validation_f1": score(scored, answers).f1}

    run_trials(args, version, SHORT, measure)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_trial_flags(parser, "checked")
    parser.set_defaults(action=benchmark, rows=list(ROWS))
    sys.exit(run_command(parser.parse_args()))
