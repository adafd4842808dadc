"""`python -m pipeline`: look at versions and stages, and keep the artifacts folder tidy."""

import argparse
import json
import sys
from collections.abc import Callable
from itertools import starmap
from pathlib import Path
from typing import Any

from luigi.cmdline_parser import CmdlineParser
from luigi.task_register import Register

from model.core.errors import InputError, suggest
from model.core.output.commands import import_user_code, run_command
from model.core.output.pages import check_output
from model.core.output.terminal import format_table
from model.core.versions import LATEST, Version, tags
from pipeline import config, upkeep
from pipeline.first_config import write_first_config
from pipeline.reports import browser, charts, contents
from pipeline.reports import diff as diffs
from pipeline.reports import status as statuses
from pipeline.reports import sweep as sweeps
from pipeline.store.outputs import read_record
from pipeline.store.publish import set_tag
from pipeline.tasks.dataset import PairingDataset
from pipeline.tasks.parameters import all_settings, paths
from pipeline.tasks.stage import Stage

PROG = "python -m pipeline"
_VERSION = "a version's id, tag or path"


def init(args: argparse.Namespace) -> None:
    """Write a tasks.cfg here, with every setting. No file is overwritten."""
    path = Path("tasks.cfg")
    write_first_config(path, _flags(args))
    build = "luigi --module pipeline PairingDataset" if args.prog == PROG else f"{args.prog} build"
    text = f"Wrote {path}. Build a version with:\n  {build}"
    _print(args, {"path": str(path)}, lambda _: text)


def status(args: argparse.Namespace) -> None:
    """Say which stages would run, and why."""
    _print(args, statuses.status(PairingDataset()), statuses.format_status)


def rebuild(args: argparse.Namespace) -> None:
    """Run one stage again, although its output is stored."""
    tasks = {name: Register.get_task_cls(name) for name in Register.task_names()}
    stages = {n: t for n, t in tasks.items() if issubclass(t, Stage) and not t.__subclasses__()}
    if args.stage not in stages:
        raise InputError(f"no stage is called '{args.stage}'; {suggest(args.stage, stages)}")
    stage = stages[args.stage]()
    outdated = [str(folder) for folder in upkeep.rebuild(stage)]
    counts = read_record(stage.folder)["counts"]
    lines = [f"Rebuilt {stage.folder}", format_table(["count", "value"], counts.items())]
    lines += [f"Its output changed, so this will be built again: {path}" for path in outdated]
    result = {"stage": args.stage, "counts": counts, "outdated": outdated}
    _print(args, result, lambda _: "\n".join(lines))


def versions(args: argparse.Namespace) -> None:
    """List the versions, with their tags."""
    _print(args, contents.list_versions(_artifacts()), contents.format_versions)


def tag(args: argparse.Namespace) -> None:
    """Name a version. An existing name is moved."""
    version, was = _open(args.version), tags(_artifacts()).get(args.name)
    if args.name == LATEST:
        raise InputError(f"tag '{LATEST}': PairingDataset moves it; choose another name")
    if not (_artifacts() / "versions" / version.id).is_dir():
        raise InputError(
            f"{version.path}: copy it to {_artifacts() / 'versions' / version.id} to tag it"
        )
    set_tag(_artifacts(), args.name, version.id)
    moved = f" (it was {was})" if was not in (None, version.id) else ""
    result = {"tag": args.name, "id": version.id, "was": was}
    _print(args, result, lambda _: f"{args.name} is version {version.id}{moved}")


def show(args: argparse.Namespace) -> None:
    """Print a version's counts, with example pairs, or write a page to browse it."""
    version = _open(args.version)
    if args.html is None:
        _print(args, contents.show(version, args.examples), contents.format_show)
        return
    path = Path(args.html or f"version-{version.id}.html")
    check_output(path)
    browser.write_version_page(path, version, _artifacts())
    _print(args, {"id": version.id, "html": str(path)}, lambda _: f"Wrote {path}")


def diff(args: argparse.Namespace) -> None:
    """Compare two versions: settings, counts, and the rows gained and lost from A to B."""
    result = diffs.diff(_open(args.a), _open(args.b))
    _print(args, result, lambda result: diffs.format_diff(result, args.examples))


def sweep(args: argparse.Namespace) -> None:
    """Count what each threshold would keep, from stored scores. Builds nothing."""
    if args.plot:
        check_output(args.plot, charts.PICTURE_SUFFIXES)
    scores = (
        sweeps.scores_of_version(_open(args.version), _artifacts())
        if args.version
        else sweeps.scores_of_settings(PairingDataset())
    )
    result = sweeps.sweep(scores, args.thresholds)
    _print(args, result, sweeps.format_sweep)
    if args.plot:
        charts.draw_sweep(result, args.plot)
        print(f"Wrote {args.plot}", file=sys.stderr)


def verify(args: argparse.Namespace) -> None:
    """Check a version's files against their hashes."""
    result = contents.verify(_open(args.version))
    if args.json or result["ok"]:
        _print(args, result, lambda _: f"Version {result['id']}: all {result['files']} files match")
    if not result["ok"]:
        raise InputError("; ".join(result["problems"]))


def gc(args: argparse.Namespace) -> None:
    """List the stage outputs that nothing uses and, with --yes, delete them."""
    found = upkeep.collect_garbage(PairingDataset(), args.versions, args.yes)
    rows = [[entry.path, entry.reason, entry.bytes / 1e6] for entry in found]
    total = f"{sum(entry.bytes for entry in found) / 1e6:,.1f} MB"
    ending = f"Deleted {total}." if args.yes else f"Would delete {total}. Add --yes to do it."
    text = (
        f"{format_table(['folder', 'why', 'MB'], rows)}\n{ending}" if rows else "Nothing to free."
    )
    _print(args, {"deleted": args.yes, "folders": [f._asdict() for f in found]}, lambda _: text)


COMMANDS = (init, status, rebuild, versions, tag, show, diff, sweep, verify, gc)


def _artifacts() -> Path:
    return Path(paths().artifacts)


def _open(name: str) -> Version:
    return Version.open(name, _artifacts())


def _print(args: argparse.Namespace, result: Any, as_text: Callable[[Any], str]) -> None:
    print(json.dumps(result, indent=2) if args.json else as_text(result))


def _thresholds(text: str) -> list[float]:
    try:
        values = [float(part) for part in text.split(",")]
    except ValueError:
        values = []
    if not values or not all(0 <= value <= 1 for value in values):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list of numbers from 0 to 1")
    return values


def build_parser(prog: str = PROG) -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--json", action="store_true", help="print JSON alone")
    shared.add_argument(
        "--artifacts",
        dest="--paths-artifacts",
        metavar="DIR",
        help="the output folder (default: as in tasks.cfg)",
    )
    shared.add_argument(
        "--sources",
        dest="--PairingDataset-sources",
        metavar="LIST",
        help="the pair sources (default: as in tasks.cfg)",
    )
    shared.add_argument("--module", help="a module of your own that declares more stages")
    for flag in starmap(config.flag, all_settings()):
        shared.add_argument(flag, dest=flag, help=argparse.SUPPRESS)
    parser = argparse.ArgumentParser(prog, description=__doc__.partition(": ")[2])
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    epilog = "Any setting of tasks.cfg can be given as to Luigi: --FoundPairs-threshold 0.7"
    subs = {}
    for action in COMMANDS:
        text = action.__doc__
        subs[action] = commands.add_parser(
            action.__name__, help=text, description=text, parents=[shared], epilog=epilog
        )
        subs[action].set_defaults(command=action, prog=prog)
    subs[rebuild].add_argument("stage", help="such as FoundPairs")
    subs[tag].add_argument("version", help=_VERSION)
    subs[tag].add_argument("name", help="letters, digits, '_', '.' and '-'")
    for side in "ab":
        subs[diff].add_argument(side, metavar=side.upper(), help=_VERSION)
    for action in (show, verify):
        subs[action].add_argument("version", nargs="?", default=LATEST, help=_VERSION)
    for action in (show, diff):
        subs[action].add_argument("--examples", type=int, default=3, help="rows shown of each kind")
    subs[show].add_argument(
        "--html", nargs="?", const="", metavar="FILE", help="the page (default: version-ID.html)"
    )
    subs[sweep].add_argument(
        "--plot", type=Path, metavar="FILE", help="draw the curve, as .png, .svg or .pdf"
    )
    subs[sweep].add_argument("version", nargs="?", help=f"{_VERSION} (default: current settings)")
    subs[sweep].add_argument(
        "--thresholds", type=_thresholds, default=sweeps.THRESHOLDS, help="such as 0.6,0.7,0.8"
    )
    subs[gc].add_argument("--yes", action="store_true", help="delete what is listed")
    subs[gc].add_argument("--versions", action="store_true", help="untagged versions too")
    return parser


def _flags(args: argparse.Namespace) -> dict[str, str]:
    return {k: v for k, v in vars(args).items() if k.startswith("--") and v is not None}


def _with_settings(args: argparse.Namespace) -> None:
    """Run a command with its flags in force, as they would be under Luigi."""
    flags = [f"{flag}={value}" for flag, value in _flags(args).items()]
    with CmdlineParser.global_instance(["PairingDataset", *flags]):
        config.check()
        args.command(args)


def main(argv: list[str] | None = None, prog: str = PROG) -> int:
    # A user's module may declare settings, and so flags: import it before reading them.
    early = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    early.add_argument("--module")
    if module := early.parse_known_args(argv)[0].module:
        try:
            import_user_code(module)
        except InputError as error:
            early.exit(1, f"ERROR: {error}\n")
    args = build_parser(prog).parse_args(argv)
    args.action = _with_settings
    return run_command(args)
