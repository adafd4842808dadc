"""Whether the default pairs lower validation F1 on real data, even when a fifth are wrong.

Short runs, of one epoch on the paper set in small batches. No test passage is read.
"""

import argparse
import sys

from benchmarks.ties import add_trial_flags, run_trials
from model.core.metric import score
from model.core.output.commands import run_command
from model.core.tables import VALIDATION
from model.core.versions import Version
from model.evaluation.predict import Predictor
from model.evaluation.scores import asked_questions
from model.nmn.network import Network

SHORT = {
    "paper_set_only": True,
    "practice": 0,
    "frozen_share": 0.5,
    "learning_rate": 3e-4,
    "epochs": 1,
    "batch_questions": 8,
}


def benchmark(args: argparse.Namespace) -> None:
    version = Version.open(args.artifact, args.artifacts)
    scored = [q for q in asked_questions(version.questions(), VALIDATION) if q.paper_set]

    def measure(network: Network) -> dict[str, float]:
        answers = Predictor(network, version.passages()).answers(scored)
        return {"validation_f1": score(scored, answers).f1}

    run_trials(args, version, SHORT, measure)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_trial_flags(parser, "pair-weight")
    parser.set_defaults(action=benchmark)
    sys.exit(run_command(parser.parse_args()))
