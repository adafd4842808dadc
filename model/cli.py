"""`python -m model`. torch is imported only once the arguments have been checked."""

import argparse
import json
import shlex
import sys
from dataclasses import asdict, fields
from inspect import get_annotations
from pathlib import Path
from typing import Any

from model.core.commands import run_command
from model.core.errors import InputError
from model.core.report import printable
from model.evaluation import compare
from model.settings import PRESETS, Settings

PROG = "python -m model"
# Settings that have a flag of their own.
_FLAGS = ("pairs", "encoding", "encoder", "epochs", "max_steps", "seed")


def train(args: argparse.Namespace) -> None:
    """Train on an artifact version."""
    from model.training.request import make_request

    changes = {name: getattr(args, name) for name in _FLAGS if getattr(args, name) is not None}
    for assignment in args.set:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment}: expected KEY=VALUE")
        changes[key] = value
    request = make_request(
        args.out, args.artifact, args.artifacts, args.preset, changes, args.resume, args.overwrite
    )
    out = shlex.join([str(args.out), *(f"--module={name}" for name in args.user_code)])
    if not request.run.finished:
        from model import launch

        try:
            if not launch.train(request, args.device):
                return
        except KeyboardInterrupt:
            if "data" in request.run.record:  # or nothing of this run is on disk yet
                print(f"\nContinue: {args.prog} train --out {out} --resume", file=sys.stderr)
            raise
    result = request.run.record["result"]
    print(f"Finished after {result['step']:,} updates and {result['seconds'] / 60:.1f} minutes.")
    print(f"Kept the weights of update {result['best_step']:,}. Score them with:")
    print(f"  {args.prog} evaluate {out}")


def evaluate(args: argparse.Namespace) -> None:
    """Score a run on a split of a version."""
    from model.core.versions import Version
    from model.evaluation.evaluate import evaluate_run, format_evaluation
    from model.evaluation.overlap import warn_of_overlap
    from model.evaluation.scores import asked_questions
    from model.runs import Run

    run = Run.open(args.run)
    version = (
        Version.open(args.artifact, args.artifacts)
        if args.artifact
        else run.version(args.artifacts)
    )
    if args.artifact:
        scored = asked_questions(version.questions(), args.split)
        warn_of_overlap(run, scored, version.passages(), args.artifacts)
    result = evaluate_run(run, version, args.split, args.programs, args.device, args.details)
    print(json.dumps(result, indent=2) if args.json else format_evaluation(result))


def explain(args: argparse.Namespace) -> None:
    """Answer one question and show each step. Several runs are shown side by side."""
    from model.core.pages import check_output, write_page
    from model.evaluation.explanation import check_request
    from model.evaluation.page import explanation_page
    from model.runs import Run

    program = check_request(args.passage, args.question, args.program)
    runs, explained = [Run.open(path) for path in args.runs], []
    if args.html:
        check_output(args.html)
    from model.evaluation.explain import explain as explain_answer

    for run in runs:
        network = run.network(args.device)
        if not hasattr(network, "inspect"):
            raise InputError(f"{run.path}: a black-box model has no steps to explain; use predict")
        try:
            explained.append((run, explain_answer(network, args.passage, args.question, program)))
        except InputError as error:
            raise InputError(f"{run.path}: {error}") from error
    if args.json:
        documents = [{"run": str(run.path)} | asdict(shown) for run, shown in explained]
        print(json.dumps(documents if len(runs) > 1 else documents[0], indent=2))
    else:
        print("\n\n".join(f"Run:     {printable(run.path)}\n{shown}" for run, shown in explained))
    if args.html:
        write_page(args.html, explanation_page(explained))
        print(f"Wrote {args.html}", file=sys.stderr)


def predict(args: argparse.Namespace) -> None:
    """Answer the questions of a file, in DROP's predictions format."""
    from model.evaluation.official import read_to_predict, write_predictions
    from model.runs import Run

    run, corpus = Run.open(args.run), read_to_predict(args.input)
    if args.out and (not args.out.parent.is_dir() or args.out.resolve() == args.input.resolve()):
        raise InputError(f"{args.out}: --out needs an existing folder, and is not the input")
    from model.evaluation.predict import Predictor

    predictor = Predictor(run.network(args.device), corpus.passages)
    write_predictions(predictor.answers(corpus.questions, progress=True), args.out)


def score(args: argparse.Namespace) -> None:
    """Score a predictions file with DROP's official metric."""
    from model.evaluation.official import score_files

    result = score_files(args.gold, args.predictions)
    print(json.dumps(asdict(result)) if args.json else result)


COMMANDS = (train, evaluate, compare.compare, explain, predict, score)


def _settings_help() -> str:
    lines = ["settings for --set, with their values in quick, and in presets that differ:"]
    for group in (Settings, *reversed(Settings.__bases__)):
        lines += ["", f"{group.__doc__}:"]
        for setting in (s for s in fields(group) if s.name in get_annotations(group)):
            values = {name: getattr(preset, setting.name) for name, preset in PRESETS.items()}
            others = "".join(f", {name}: {v}" for name, v in values.items() if v != setting.default)
            lines.append(f"  {setting.name} = {setting.default}{others}")
            lines.append(f"      {setting.metadata['doc']}")
    return "\n".join(lines)


def build_parser(prog: str = PROG) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog, description="Train and use a neural module network on DROP."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(action: Any, **options: Any) -> argparse.ArgumentParser:
        summary = action.__doc__
        sub = commands.add_parser(action.__name__, help=summary, description=summary, **options)
        sub.set_defaults(action=action, prog=prog)
        sub.add_argument(
            "--module",
            action="append",
            default=[],
            dest="user_code",
            metavar="NAME",
            help="first import this Python module, which adds modules or loss terms",
        )
        if action in (train, explain, predict):
            sub.add_argument(
                "--device", default="auto", help="cpu, cuda or mps (default: the best)"
            )
        if action in (evaluate, predict):
            sub.add_argument("run", type=Path, help="a folder that train wrote")
        if action in (explain, score):
            sub.add_argument("--json", action="store_true", help="print JSON alone")
        return sub

    sub = command(
        train,
        epilog=_settings_help(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    sub.add_argument("--artifact", help="a version's id, tag or path (default: latest)")
    sub.add_argument("--artifacts", default="artifacts", help="where ids and tags are found")
    sub.add_argument("--out", type=Path, required=True, help="the run's folder")
    sub.add_argument(
        "--preset", choices=PRESETS, help="the settings to start from (default: quick)"
    )
    for setting in fields(Settings):
        if setting.name in _FLAGS:
            choices = setting.metadata["choices"] or None
            flag = f"--{setting.name.replace('_', '-')}"
            sub.add_argument(flag, choices=choices, help=setting.metadata["doc"])
    sub.add_argument(
        "--set", action="extend", nargs="+", default=[], metavar="KEY=VALUE", help="change settings"
    )
    existing = sub.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="continue the run in --out")
    existing.add_argument("--overwrite", action="store_true", help="replace the run in --out")

    compare.add_scoring_flags(sub := command(evaluate))
    sub.add_argument(
        "--details", type=Path, metavar="FILE", help="a row a question, as .parquet, .csv or .jsonl"
    )
    compare.add_arguments(command(compare.compare))

    sub = command(explain)
    sub.add_argument("runs", type=Path, nargs="+", metavar="RUN", help="a folder that train wrote")
    sub.add_argument("--passage", required=True, metavar="TEXT", help="the text to read")
    sub.add_argument("--question", required=True, metavar="TEXT", help="a question about it")
    sub.add_argument(
        "--program", help="run this and not the parser's, such as 'count(find[field goals])'"
    )
    sub.add_argument("--html", type=Path, metavar="FILE", help="also write a self-contained page")

    sub = command(predict)
    sub.add_argument("input", type=Path, help="a file in DROP's layout; answers may be absent")
    sub.add_argument("--out", type=Path, help="the file to write (default: standard output)")

    sub = command(score)
    sub.add_argument("gold", type=Path, help="a file in DROP's layout")
    sub.add_argument("predictions", type=Path, help="query ids mapped to answers")
    return parser


def main(argv: list[str] | None = None, prog: str = PROG) -> int:
    return run_command(build_parser(prog).parse_args(argv))
