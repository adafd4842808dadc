"""The demo's three rows on many seeds, the choice of `pair_weight`, and the paper's cheat.

Seeds from 100 are for choosing settings, and those from 0 for reporting.
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple, cast

from benchmarks.ties import record, with_wrong_ties
from model.core.language import parse
from model.core.output.commands import run_command
from model.core.tables import TEST
from model.core.versions import Version
from model.encoding.codes import number_code
from model.evaluation.predict import Predictor
from model.evaluation.scores import asked_questions
from model.runs import Run
from paired_nmn.demo.study import ARCHITECTURES, ROWS, World, accuracy_by_skill, answer_test
from pipeline.sources.world import LONGEST, TAUGHT, skill_of

WEIGHTS = (5, 15, 50)


class Trial(NamedTuple):
    architecture: str
    row: str
    seed: int
    settings: dict[str, Any]
    wrong_ties: float = 0.0
    taught: tuple[str, ...] = TAUGHT


def demo() -> Iterator[Trial]:
    for architecture, seed, row in product(ARCHITECTURES, range(5), ROWS):
        yield Trial(architecture, row, seed, ROWS[row])


def weight() -> Iterator[Trial]:
    for seed in range(100, 103):
        yield Trial("plain", "none", seed, ROWS["none"])
        for value, wrong in product(WEIGHTS, (0.0, 0.2)):
            name = f"{value}{' wrong' if wrong else ''}"
            yield Trial("plain", name, seed, {"pair_weight": value}, wrong)
        undamped = {"pair_weight": 15, "damp_ties": False}
        yield Trial("plain", "15 wrong undamped", seed, undamped, 0.2)


def cheat() -> Iterator[Trial]:
    for seed, row, members in product(range(2), ("none", "tied"), (False, True)):
        name, settings = f"{row} {'members' if members else 'shape'}", {"read_members": members}
        yield Trial("plain", name, seed, ROWS[row] | settings, taught=(LONGEST,))


STUDIES = {"demo": demo, "weight": weight, "cheat": cheat}


def share_on_answer(run: Run, version: Version) -> tuple[float, float]:
    """The percentage of a longest's `find` that is on the winning play, and an even share's.

    Over the test questions that have several plays to choose from.
    """
    passages = version.passages()
    asked = [
        (question, program, plays)
        for question in asked_questions(version.questions(), TEST)
        if skill_of(question.question_id) == LONGEST
        for program in [parse(question.program or "")]
        if (plays := passages[question.passage_id].count(program.finds()[0][1].argument)) > 1
    ]
    predictor = Predictor(run.network("cpu"), passages)
    executions = predictor.inspect([(q.passage_id, q.question, program) for q, program, _ in asked])
    shares = []
    for (question, _, _), execution in zip(asked, executions, strict=True):
        [read] = execution.steps[1].grounded  # the mass on each number that the maximum was given
        wanted = number_code(cast(float, question.answer.value))
        [place] = (m.position for m in execution.item.passage.numbers if m.code == wanted)
        shares.append(100 * read[place].exp().item())
    return round(fmean(shares), 1), round(fmean(100 / plays for *_, plays in asked), 1)


def benchmark(args: argparse.Namespace) -> None:
    @cache
    def build(seed: int, taught: tuple[str, ...]) -> World:
        return World.build(args.folder / "-".join([str(seed), *taught]), seed, taught=taught)

    def measure(trial: Trial) -> dict[str, float]:
        world = build(trial.seed, trial.taught)
        if trial.wrong_ties:
            world = replace(
                world, version=with_wrong_ties(world.version, trial.wrong_ties, trial.seed)
            )
        settings = ARCHITECTURES[trial.architecture] | trial.settings
        run = world.train(f"{trial.architecture} {trial.row}", settings)
        on_answer, even = share_on_answer(run, world.version)
        scores = accuracy_by_skill(world.version, answer_test(run, world.version))
        return scores | {"find on answer": on_answer, "even share": even}

    for study in args.studies:
        for trial in STUDIES[study]():
            key = {"study": study, **dict(zip(Trial._fields[:3], trial, strict=False))}
            record(args.out, key, partial(measure, trial))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="+", choices=STUDIES)
    parser.add_argument("--folder", type=Path, default=Path("runs/world"))
    parser.add_argument("--out", type=Path, default=Path("results/world.csv"))
    parser.set_defaults(action=benchmark)
    sys.exit(run_command(parser.parse_args()))
