"""Train three small networks in a made-up world, and show what only the tied one learns."""

import argparse
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from model.core.errors import InputError
from model.core.metric import Strings, score
from model.core.output.commands import run_command
from model.core.output.pages import write_page
from model.core.output.terminal import format_table
from model.core.tables import TEST, Question
from model.core.versions import Version
from model.evaluation.page import explanation_page
from model.evaluation.scores import asked_questions
from paired_nmn.api import load_run
from paired_nmn.demo.study import ARCHITECTURES, accuracy_by_skill, build_world, train_and_answer
from paired_nmn.trials import ALL, NONE, ROWS, UNTIED, side_by_side
from pipeline.sources.world import HELD_OUT, SKILLS, skill_of

_LABELS = {NONE: "no pairs", UNTIED: "partners, untied", ALL: "partners, tied"}


def demo(args: argparse.Namespace) -> None:
    if args.out.is_file() or any(args.out.glob("*")):
        raise InputError(f"{args.out}: is not empty; choose another --out")
    print(f"Building made-up world {args.seed} in {args.out}", file=sys.stderr)
    version = build_world(args.out, args.seed)
    print("Training three networks side by side; the bar is the tied one's", file=sys.stderr)
    common = ARCHITECTURES[args.architecture] | {"seed": args.seed}
    jobs = {
        row: partial(train_and_answer, args.out / row, version, common | changes, row != ALL)
        for row, changes in ROWS.items()
    }
    answers = side_by_side(jobs, len(jobs))
    table = [[_LABELS[row], *accuracy_by_skill(version, answers[row]).values()] for row in ROWS]
    print("\nAccuracy on new made-up passages. Training had no answer to a held-out count.")
    print(f"\n{format_table(['', *SKILLS], table)}\n")
    if question := showcase(version, answers):
        page = _write_explanation(args.out, version, question)
        print(f'Only the tied network answers "{question.question}" rightly. See why in\n  {page}')
    else:
        print("The tied network answers no held-out question that both others miss.")


def showcase(version: Version, answers: dict[str, dict[str, Strings]]) -> Question | None:
    """The first held-out question that the tied network alone gets right."""
    for question in asked_questions(version.questions(), TEST):
        right = [row for row in answers if score([question], answers[row]).em]
        if skill_of(question.question_id) == HELD_OUT and right == [ALL]:
            return question
    return None


def _write_explanation(folder: Path, version: Version, question: Question) -> Path:
    passage, explained = version.passages()[question.passage_id], []
    for row in ROWS:
        answerer = load_run(folder / row, "cpu")
        named = replace(answerer.run, path=Path(_LABELS[row]))
        explained.append((named, answerer.ask(passage, question.question)))
    write_page(page := folder / "why.html", explanation_page(explained))
    return page


def _seed(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**31):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 0 to {2**31 - 1}")
    return int(text)


def build_parser(prog: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog, description=__doc__)
    parser.add_argument(
        "--out", type=Path, default=Path("runs/demo"), help="a new folder (default: runs/demo)"
    )
    parser.add_argument("--seed", type=_seed, default=0, help="of the world and of the weights")
    parser.add_argument(
        "--architecture",
        choices=ARCHITECTURES,
        default="plain",
        help="plain (the default): joint encoding, and no built-in word matching; or that of quick",
    )
    parser.set_defaults(action=demo)
    return parser


def main(argv: list[str] | None = None, prog: str = "python -m paired_nmn.demo") -> int:
    return run_command(build_parser(prog).parse_args(argv))
