"""The demo's three rows on many seeds, and the paper's cheat in the same made-up world."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, cast

from benchmarks.frame import Benchmark, Figures
from experiments.ledger import Ledger, Line
from model.core.language import parse
from model.core.tables import TEST
from model.core.versions import Version
from model.encoding.codes import number_code
from model.evaluation.predict import Predictor
from model.evaluation.scores import asked_questions
from model.runs import Run
from paired_nmn.demo.study import ARCHITECTURES, World, accuracy_by_skill, answer_test
from paired_nmn.trials import ALL, NONE, ROWS, Changes
from pipeline.sources.world import LONGEST, TAUGHT, skill_of

KEY = ("study", "architecture", "row", "seed")


class Trial(NamedTuple):
    architecture: str
    row: str
    seed: int
    settings: Changes
    taught: tuple[str, ...] = TAUGHT


def demo() -> Iterator[Trial]:
    for architecture, seed, row in product(ARCHITECTURES, range(5), ROWS):
        yield Trial(architecture, row, seed, ROWS[row])


def cheat() -> Iterator[Trial]:
    for seed, row, members in product(range(2), (NONE, ALL), (False, True)):
        name, settings = f"{row} {'members' if members else 'shape'}", {"read_members": members}
        yield Trial("plain", name, seed, ROWS[row] | settings, taught=(LONGEST,))


STUDIES = {"demo": demo, "cheat": cheat}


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


def measure(args: Namespace) -> Figures:
    @cache
    def build(seed: int, taught: tuple[str, ...]) -> World:
        return World.build(args.folder / "-".join([str(seed), *taught]), seed, taught=taught)

    def scores(trial: Trial) -> Line:
        world = build(trial.seed, trial.taught)
        settings = ARCHITECTURES[trial.architecture] | trial.settings
        run = world.train(f"{trial.architecture} {trial.row}", settings)
        on_answer, even = share_on_answer(run, world.version)
        accuracy = accuracy_by_skill(world.version, answer_test(run, world.version))
        columns = {skill.replace(" ", "_"): percent for skill, percent in accuracy.items()}
        return columns | {"find_on_answer": on_answer, "even_share": even}

    ledger = Ledger(args.record, KEY, KEY[:-1])
    return {
        study: [ledger.once((study, *t[:3]), partial(scores, t)) for t in STUDIES[study]()]
        for study in args.studies
    }


COMMAND = Benchmark(__doc__, measure)
COMMAND.add_argument("studies", nargs="+", choices=STUDIES)
COMMAND.add_argument("--folder", type=Path, default="runs/world")
COMMAND.add_argument("--record", type=Path, default="results/world.csv", help="the runs so far")

if __name__ == "__main__":
    sys.exit(COMMAND.main())
