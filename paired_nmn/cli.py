"""`paired-nmn`: both command sets under a name that a user's own model.py does not hide."""

import argparse
import json
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from model import cli as model_cli
from model.core.files import read_json
from model.core.output.commands import run_command
from model.settings import Settings
from paired_nmn.ablation import SEEDS, ablate
from paired_nmn.folds import ENOUGH_QUESTIONS, FOLDS

PROG = "paired-nmn"
_BUILD = "Build a version, as `luigi --module pipeline PairingDataset` does."
_ABLATE = "Tell whether pairs help: train without them, untied and tied, on several seeds."
_DEMO = "Show what pairs teach, in a made-up world. It downloads nothing."


def build_parser() -> argparse.ArgumentParser:
    """It only lists the commands. Each one's own parser reads its arguments."""
    summaries = {action.__name__: action.__doc__ for action in model_cli.COMMANDS}
    summaries["ablate"] = _ABLATE
    epilog = "The pipeline's commands are missing, as Luigi is not installed."
    if find_spec("luigi"):
        from pipeline.cli import COMMANDS

        epilog = f"Start with: {PROG} init, then build, train and evaluate."
        summaries = {"build": _BUILD} | summaries | {c.__name__: c.__doc__ for c in COMMANDS}
        summaries["demo"] = _DEMO
    parser = argparse.ArgumentParser(
        PROG,
        description="Train neural module networks on DROP with paired examples.",
        epilog=f"{epilog} Each command has its own --help.",
    )
    parser.add_argument("--version", action="version", version=metadata.version(PROG))
    commands = parser.add_subparsers(required=True, metavar="COMMAND", dest="command")
    for name, summary in summaries.items():
        commands.add_parser(name, help=summary)
    return parser


def main(argv: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else argv
    sys.path.append(str(Path.cwd()))  # for --module; last, so that it hides nothing
    if arguments and arguments[0] in (action.__name__ for action in model_cli.COMMANDS):
        return model_cli.main(arguments, PROG)  # without importing the pipeline
    if arguments[:1] == ["ablate"]:
        return run_command(ablate_parser().parse_args(arguments[1:]))
    command = build_parser().parse_args(arguments[:1]).command
    if command == "build":
        return _build(arguments[1:])
    if command == "demo":
        from paired_nmn.demo import cli as demo_cli

        return demo_cli.main(arguments[1:], f"{PROG} demo")
    from pipeline import cli as pipeline_cli

    return pipeline_cli.main(arguments, PROG)


def ablate_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"{PROG} ablate",
        description=_ABLATE,
        epilog="The flags of train apply to every run, and --out holds them all. The same command "
        "continues, as does --out with --resume. Add --overwrite to replace runs that differ.",
    )
    parser.add_argument("--seeds", type=int, help=f"how many, from --seed on (default: {SEEDS})")
    parser.add_argument(
        "--folds",
        type=int,
        help=f"of passages; 1 scores validation alone (default: {FOLDS} if that has under "
        f"{ENOUGH_QUESTIONS} questions, or else 1)",
    )
    parser.add_argument("--jobs", type=int, default=1, help="runs at once, then one thread each")
    parser.add_argument("--json", action="store_true", help="print JSON alone")
    model_cli.add_module_flag(parser)
    model_cli.add_training_flags(parser, many_runs=True)
    parser.set_defaults(action=_ablate)
    return parser


def _ablate(args: argparse.Namespace) -> None:
    changes = model_cli.changed_settings(args)
    Settings().updated(changes)  # or `--set jobs=2` would reach a parameter of that name
    names = (
        "seeds",
        "folds",
        "jobs",
        "preset",
        "artifacts",
        "device",
        "resume",
        "overwrite",
        "init",
    )
    result = ablate(args.artifact, args.out, **{n: getattr(args, n) for n in names}, **changes)
    print(json.dumps(asdict(result), indent=2) if args.json else result)


def luigi_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"{PROG} build",
        description=_BUILD,
        epilog="It takes Luigi's flags, such as --workers 2, and any setting of tasks.cfg, such as "
        "--paths-data DIR or --FoundPairs-threshold 0.7. `init` writes a file that lists them.",
        allow_abbrev=False,
    )
    parser.add_argument("--module", default="pipeline", help="a module of your own stages")
    parser.add_argument("--artifacts", metavar="DIR", help="short for --paths-artifacts")
    parser.add_argument("--json", action="store_true", help="print the version's id and path alone")
    return parser


def _build(arguments: list[str]) -> int:
    from luigi.cmdline import luigi_run

    known, flags = luigi_parser().parse_known_args(arguments)
    flags += [f"--paths-artifacts={known.artifacts}"] if known.artifacts else []
    command = ["--module", known.module, "PairingDataset", *flags]
    if not known.json:
        return luigi_run(command)
    with TemporaryDirectory() as folder:
        receipt = Path(folder) / "version.json"
        try:
            with redirect_stdout(sys.stderr):
                luigi_run([*command, f"--receipt={receipt}"])
        except SystemExit as ending:  # which is how Luigi also reports success
            if ending.code:
                raise
        print(json.dumps(read_json(receipt)))
    return 0
