"""`python -m experiments`: build the versions, do the runs, and draw the tables."""

import argparse
import shlex
from pathlib import Path

from experiments.plan import Planned, select
from experiments.published import format_counts
from experiments.results import Results
from experiments.running import prepare, run_jobs
from experiments.versions import build_versions
from model.core.errors import InputError
from model.core.output.commands import run_command
from model.core.output.terminal import format_table, warn
from model.core.pretrained.devices import describe_device, pick_device
from model.core.versions import LATEST, Version


def status(args: argparse.Namespace) -> None:
    """List the planned runs, and which of them are recorded."""
    done = args.results.lines()
    rows = [
        [run.name, run.preset, run.version, "recorded" if run.name in done else "to run"]
        for run in select(args.only)
    ]
    print(format_table(["run", "preset", "version", "state"], rows))


def versions(args: argparse.Namespace) -> None:
    """Build and tag the versions that the unrecorded runs need."""
    needed = {run.version for run in _pending(args)}
    if needed and not args.data:
        raise InputError("name the folder of DROP with --data DIR, or make experiments DATA=DIR")
    build_versions(needed, args.data, args.artifacts, shlex.split(args.flags))


def run(args: argparse.Namespace) -> None:
    """Train and score the unrecorded runs, continuing any that were interrupted."""
    if args.jobs < 1:
        raise InputError(f"--jobs {args.jobs}: expected 1 or more")
    overrides = {"encoder": args.encoder} if args.encoder else {}
    for assignment in args.set:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment}: expected KEY=VALUE")
        overrides[key] = value
    if args.trial and args.copy_to:
        raise InputError("--copy-to is for real results, which --trial does not give")
    # A trial is recorded anew each time, as its settings may have changed.
    planned_runs = select(args.only) if args.trial else _pending(args)
    jobs = [
        prepare(planned, args.artifacts, args.runs, overrides, validation_only=bool(args.trial))
        for planned in planned_runs
    ]
    print(f"Runs to do: {len(jobs)}", flush=True)
    run_jobs(
        jobs, [*filter(None, [args.copy_to]), args.trial or args.results], args.jobs, args.device
    )


def merge(args: argparse.Namespace) -> None:
    """Add results from another machine. They replace recorded runs of the same name."""
    for other in args.folders:
        if not other.table.is_file():
            raise InputError(f"{other.folder}: holds no results: it has no {other.table.name}")
    found = [(line, r.details(name)) for r in args.folders for name, line in r.lines().items()]
    for line, details in found:
        args.results.add(line, details)
    print(f"Runs added to {args.results.table}: {len(found)}")


def draw(args: argparse.Namespace) -> None:
    """Draw the tables and the chart from the recorded results."""
    from experiments.page import Page

    Page(args.results).write(args.page)
    print(f"Wrote {args.page}")


def counts(args: argparse.Namespace) -> None:
    """Print a version's question and pair counts beside the paper's."""
    print(format_counts(Version.open(args.version, args.artifacts)))


def device(args: argparse.Namespace) -> None:
    """Print the device that the paper's recipe would run on, and refuse a CPU."""
    from experiments.estimate import operations_per_second, paper_training_days

    found = pick_device()
    print(f"Device: {describe_device(found)}")
    if found.type == "cpu":
        days = paper_training_days(operations_per_second())
        cost = (
            f"on this CPU the paper's training takes {days:.0f} days or more, if no run stops early"
        )
        if not args.allow_cpu:
            raise InputError(f"torch finds no GPU; {cost}. To go on anyway: make paper ALLOW_CPU=1")
        warn(cost)


def _pending(args: argparse.Namespace) -> list[Planned]:
    done = args.results.lines()
    return [planned for planned in select(args.only) if planned.name not in done]


def _results(folder: str) -> Results:
    return Results(Path(folder))


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m experiments", description=__doc__.partition(": ")[2]
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    subs = {}
    for action in (status, versions, run, merge, draw, counts, device):
        text = action.__doc__
        sub = subs[action] = commands.add_parser(action.__name__, help=text, description=text)
        sub.set_defaults(action=action)
        if action in (status, versions, run):
            sub.add_argument(
                "only",
                nargs="*",
                metavar="EXPERIMENT[/ROW[/SEED]]",
                help="such as iid, iid/all/0 or '*/mtmsn' (default: every run)",
            )
        if action in (versions, run, counts):
            sub.add_argument(
                "--artifacts", type=Path, default="artifacts", help="where versions and tags lie"
            )
        if action not in (counts, device):
            sub.add_argument(
                "--results", type=_results, default="results", help="the folder of runs.csv"
            )
    subs[versions].add_argument("--data", type=Path, help="DROP's folder; what it lacks is fetched")
    subs[versions].add_argument("--flags", default="", help="more flags for Luigi, as one string")
    sub = subs[run]
    sub.add_argument("--jobs", type=int, default=1, help="runs at once, then one thread each")
    sub.add_argument("--device", default="auto", help="cpu, cuda or mps (default: the best)")
    sub.add_argument("--encoder", help="a hub name or folder, in place of the planned encoder")
    sub.add_argument(
        "--set", action="extend", nargs="+", default=[], metavar="KEY=VALUE", help="change settings"
    )
    sub.add_argument("--runs", type=Path, default="runs", help="where the runs' folders go")
    sub.add_argument("--copy-to", type=_results, metavar="DIR", help="record results there too")
    sub.add_argument(
        "--trial",
        type=_results,
        metavar="DIR",
        help="score validation alone, and record there instead; a real run reuses the weights",
    )
    subs[merge].add_argument("folders", type=_results, nargs="+", help="as written by --copy-to")
    subs[draw].add_argument("--page", type=Path, default="docs/experiments.md")
    subs[counts].add_argument("version", nargs="?", default=LATEST, help="an id, tag or path")
    subs[device].add_argument("--allow-cpu", action="store_true", help="only warn of a CPU")
    return parser


def main(argv: list[str] | None = None) -> int:
    return run_command(build_parser().parse_args(argv))
