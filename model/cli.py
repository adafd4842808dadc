"""`python -m model`. torch is imported only once the arguments have been checked."""

import argparse
import json
import os
import re
import shlex
import sys
from dataclasses import asdict, fields
from inspect import get_annotations
from pathlib import Path
from typing import Any

from model.core.errors import InputError
from model.core.files import read_bytes
from model.core.input.records import decode
from model.core.output.commands import run_command
from model.core.output.pages import check_output, write_page
from model.core.output.terminal import printable, warn
from model.core.tables import SPLITS
from model.evaluation import details, official
from model.evaluation.compare import compare_runs, format_comparison
from model.evaluation.evaluate import evaluate_runs, format_evaluation
from model.evaluation.explanation import check_request
from model.evaluation.overlap import warn_of_taught
from model.evaluation.page import explanation_page
from model.evaluation.scores import PROGRAMS, describe_headline
from model.presets import PRESETS
from model.runs import Run
from model.settings import Settings
from model.training.request import make_request

PROG = "python -m model"
_QUESTIONS = "questions in DROP's or SQuAD's layout, or a flat CSV, JSON Lines or Parquet file"
_RUN = "a folder that train wrote, or starter"
_DEVICE = "cpu, cuda or mps (default: the best)"
_ENCODING = "of the input file, if it is not Unicode, such as cp1252"
_GOLD_PROGRAMS = "gold: run the version's program where a question has one"
_FILE_NAME = re.compile(r"[!-~]+\.[A-Za-z]{2,4}|[^.,\n]+\.(txt|md)")
# Settings that have a flag of their own.
_FLAGS = ("pairs", "encoding", "encoder", "epochs", "max_steps", "seed")


def changed_settings(args: argparse.Namespace) -> dict[str, Any]:
    changes = {name: getattr(args, name) for name in _FLAGS if getattr(args, name) is not None}
    for assignment in args.set:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment}: expected KEY=VALUE")
        changes[key] = value
    return changes


def train(args: argparse.Namespace) -> None:
    """Train on an artifact version."""
    changes = changed_settings(args)
    where = args.out, args.artifact, args.artifacts
    request = make_request(*where, args.preset, changes, args.resume, args.overwrite, args.init)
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
    validation = request.run.record.get("validation", {})
    basis = f"; validation used {describe_headline(validation)}" if validation else ""
    print(f"Kept the weights of update {result['best_step']:,}{basis}.")
    print(f"Score them with:\n  {args.prog} evaluate {out}")


def evaluate(args: argparse.Namespace) -> None:
    """Score a run on a split of a version. Name a second run to see what it mends and breaks."""
    if args.second and args.second.is_file():
        run, file = (shlex.quote(str(path)) for path in (args.run, args.second))
        raise InputError(
            f"{args.second}: is a file, and evaluate scores versions. To score its questions, run: "
            f"{args.prog} predict {run} {file} --out answers.csv && "
            f"{args.prog} score {file} answers.csv"
        )
    runs = [Run.open(path) for path in (args.run, args.second) if path]
    if args.details:
        details.check_details_file(args.details)
    if args.html:
        check_output(args.html)
    version = runs[0].version(args.artifacts, args.artifact)
    scored = evaluate_runs(runs, version, args.split, args.programs, args.device)
    rows, result = scored[0].rows, scored[0].result
    text = format_evaluation(result)
    if args.second:
        rows = details.side_by_side(rows, scored[1].rows)
        changes = {k: sum(r["change"] == k for r in rows) for k in (details.MENDED, details.BROKE)}
        result = result | changes | {"second": scored[1].result}
        reports = [f"{printable(one.run.name)}: {format_evaluation(one.result)}" for one in scored]
        ending = "The second run mended {mended:,} answers and broke {broke:,}.".format(**changes)
        text = "\n\n".join([*reports, ending])
    print(json.dumps(result, indent=2) if args.json else text)
    if args.details:
        details.write_details(details.with_own_columns(rows, scored[0].questions), args.details)
    if args.html:
        from model.evaluation.error_page import write_error_page

        write_error_page(args.html, scored, version.passages())
        print(f"Wrote {args.html}", file=sys.stderr)


def compare(args: argparse.Namespace) -> None:
    """Compare runs, grouping those that differ only in seed."""
    runs = [Run.open(path) for path in args.runs]
    where = args.artifact, args.artifacts, args.device
    result = compare_runs(runs, args.split, args.programs, *where, args.questions)
    print(json.dumps(result, indent=2) if args.json else format_comparison(result))


def explain(args: argparse.Namespace) -> None:
    """Answer one question and show each step. Several runs are shown side by side."""
    runs, explained = [Run.open(path) for path in args.runs], []
    passage, question, gold = _to_explain(args, runs[0])
    program = check_request(passage, question, args.program)
    if args.html:
        files = filter(None, map(_named_file, (args.passage, args.question)))
        check_output(args.html, inputs=files)
    from model.evaluation.explain import explain as explain_answer

    for run in runs:
        network = run.network(args.device)
        if not network.vocabulary:
            raise InputError(f"{run.path}: a black-box model has no steps to explain; use predict")
        try:
            explained.append((run, explain_answer(network, passage, question, program)))
        except InputError as error:
            raise InputError(f"{run.name}: {error}") from error
    if args.json:
        documents = [{"run": run.name} | asdict(shown) | gold for run, shown in explained]
        print(json.dumps(documents if len(runs) > 1 else documents[0], indent=2))
    else:
        if gold:
            known = f"{gold['accepted'] or '(none)'}, by {gold['gold_program'] or 'no program'}"
            print(f"Asked:   {printable(question)}\nGold:    {printable(known)}\n")
        print("\n\n".join(f"Run:     {printable(run.name)}\n{shown}" for run, shown in explained))
    if args.html:
        write_page(args.html, explanation_page(explained, **gold))
        print(f"Wrote {args.html}", file=sys.stderr)


def _to_explain(args: argparse.Namespace, run: Run) -> tuple[str, str, dict[str, Any]]:
    """The passage and the question, with what a version holds as gold if they come from one."""
    typed = [text for text in (args.passage, args.question) if text is not None]
    if len(typed) != (2 if args.id is None else 0):
        raise InputError("give either --id, or both --passage and --question")
    if typed:
        return _text(args.passage, args.encoding), _text(args.question, args.encoding), {}
    version = run.version(args.artifacts, args.artifact)
    question = version.question(args.id)
    return (
        version.passages()[question.passage_id],
        question.question,
        details.gold_columns(question),
    )


def _named_file(typed: str | None) -> Path | None:
    """A lone word such as doc.txt is taken for a name, even where the file is missing."""
    named = typed and (os.path.lexists(typed) or _FILE_NAME.fullmatch(typed))
    return Path(typed) if typed and named else None


def _text(typed: str, encoding: str) -> str:
    if not (file := _named_file(typed)):
        return typed
    return "\n".join(decode(read_bytes(file), file, ".txt", encoding).splitlines()).strip()


def predict(args: argparse.Namespace) -> None:
    """Answer the questions of a file, in DROP's predictions format or as a table."""
    if args.out:
        official.check_predictions_file(args.out, args.input)
    run, corpus = Run.open(args.run), official.read_to_predict(args.input, args.encoding)
    as_table = args.out and args.out.suffix.lower() in details.SUFFIXES
    if not as_table:
        official.check_ids(corpus.questions, args.input)
    if not run.finished:
        warn(f"{run.path}: is unfinished, so these are the answers of its best weights so far")
    warn_of_taught(run, corpus.questions, corpus.passages)
    from model.evaluation.predict import Predictor

    predictor = Predictor(run.network(args.device), corpus.passages)
    predictions = predictor.predict(corpus.questions, progress=True)
    official.warn_of_unanswered(rows := details.answer_rows(corpus.questions, predictions))
    if as_table:
        details.write_details(details.with_own_columns(rows, corpus.questions), args.out)
    else:
        ids = (question.question_id for question in corpus.questions)
        answers = dict(zip(ids, (p.answer for p in predictions), strict=True))
        official.write_predictions(answers, args.out)


def score(args: argparse.Namespace) -> None:
    """Score a predictions file with DROP's official metric."""
    result = official.score_file(args.gold, args.predictions, args.encoding)
    print(json.dumps(asdict(result)) if args.json else result)


COMMANDS = (train, evaluate, compare, explain, predict, score)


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


def add_module_flag(sub: argparse.ArgumentParser) -> None:
    sub.add_argument(
        "--module",
        action="append",
        default=[],
        dest="user_code",
        metavar="NAME",
        help="first import this Python module, which adds modules or loss terms",
    )


def add_training_flags(sub: argparse.ArgumentParser, many_runs: bool = False) -> None:
    sub.add_argument("--device", default="auto", help=_DEVICE)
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
    sub.add_argument(
        "--init", type=Path, metavar="RUN", help="start from this run's weights and settings"
    )
    existing = sub if many_runs else sub.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="continue the run in --out")
    existing.add_argument("--overwrite", action="store_true", help="replace the run in --out")


def build_parser(prog: str = PROG) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog, description="Train and use a neural module network on DROP."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(action: Any, **options: Any) -> argparse.ArgumentParser:
        summary = action.__doc__
        sub = commands.add_parser(action.__name__, help=summary, description=summary, **options)
        sub.set_defaults(action=action, prog=prog)
        add_module_flag(sub)
        flag = sub.add_argument
        if action in (evaluate, predict):
            flag("run", type=Path, help=_RUN)
        if action in (evaluate, compare):
            flag("--split", choices=SPLITS[1:], default="validation", help="default: validation")
            flag("--programs", choices=PROGRAMS, default="predicted", help=_GOLD_PROGRAMS)
        if action in (evaluate, compare, explain):
            flag("--artifact", help="a version's id, tag or path (default: the run's own)")
            flag("--artifacts", default="artifacts", help="where ids and tags are found")
        if action in (evaluate, compare, explain, predict):
            flag("--device", default="auto", help=_DEVICE)
        if action in (explain, predict, score):
            flag("--encoding", default="", help=_ENCODING)
        if action in (evaluate, compare, explain, score):
            flag("--json", action="store_true", help="print JSON alone")
        return sub

    sub = command(
        train,
        epilog=_settings_help(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add_training_flags(sub)
    sub = command(evaluate)
    sub.add_argument(
        "--details", type=Path, metavar="FILE", help="a row a question, as .parquet, .csv or .jsonl"
    )
    sub.add_argument("--html", type=Path, metavar="FILE", help="a page to browse the errors")
    sub.add_argument("second", type=Path, nargs="?", help="another run, to set beside the first")

    sub = command(compare)
    sub.add_argument(
        "runs", type=Path, nargs="+", metavar="RUN", help="the first one's group is the reference"
    )
    sub.add_argument(
        "--questions",
        choices=("paper", "all"),
        help="default: all, unless every run was limited to the paper set",
    )

    sub = command(explain)
    sub.add_argument("runs", type=Path, nargs="+", metavar="RUN", help=_RUN)
    sub.add_argument("--passage", metavar="TEXT", help="the text to read, or a text file's name")
    sub.add_argument("--question", metavar="TEXT", help="a question about it")
    sub.add_argument("--id", metavar="QUESTION_ID", help="a version's question, instead of those")
    sub.add_argument(
        "--program", help="run this and not the parser's, such as 'count(find[field goals])'"
    )
    sub.add_argument("--html", type=Path, metavar="FILE", help="also write a self-contained page")

    sub = command(predict)
    sub.add_argument("input", type=Path, help=f"{_QUESTIONS}; answers may be absent")
    sub.add_argument(
        "--out", type=Path, help="a .json file, or a .csv, .parquet or .jsonl for a table"
    )

    sub = command(score)
    sub.add_argument("gold", type=Path, help=_QUESTIONS)
    sub.add_argument("predictions", type=Path, help="what predict wrote: JSON, or a table")
    return parser


def main(argv: list[str] | None = None, prog: str = PROG) -> int:
    return run_command(build_parser(prog).parse_args(argv))
