"""Build the versions, do the runs, and draw the tables."""

from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path

from experiments.command import Command, build_settings
from experiments.full_size import counts, require_gpu
from experiments.plan import VERSIONS, select
from experiments.results import RECORDED, WORKING_SET, Results, data_of, folder_for
from experiments.running import departures, perform
from experiments.starter import starter
from model.core.errors import InputError
from model.core.output.terminal import format_table
from model.core.versions import LATEST, Version, tags
from paired_nmn.building import build_version
from paired_nmn.trials import side_by_side

TRIAL = {"scored_on": "validation"}


def status(args: Namespace) -> None:
    """List the planned runs, and which of them are recorded."""
    done = _results(args).ledger.lines()
    rows = [
        [run.name, run.preset, run.version, "recorded" if run.name in done else "to run"]
        for run in select(args.only)
    ]
    print(format_table(["run", "preset", "version", "state"], rows))


def versions(args: Namespace) -> None:
    """Build and tag the versions that the runs need."""
    from pipeline.store.publish import set_tag

    needed = {planned.version for planned in select(args.only)}
    common = {"data": args.data, "artifacts": args.artifacts} | args.flags
    for tag, flags in VERSIONS.items():
        if tag in needed:
            version = Version.open(build_version(common, build_settings(flags)))
            set_tag(args.artifacts, tag, version.id)


def run(args: Namespace) -> None:
    """Train and score the unrecorded runs, continuing any that were interrupted."""
    overrides, data = dict(args.set), _data(args)
    changes = departures(select(args.only), overrides)  # which also refuses a typo
    results = Results(args.trial or args.results or folder_for(data, changes))
    results.require_data(data)
    results.dedicate(TRIAL if args.trial else changes)
    # A trial is recorded anew each time, as its settings may have changed.
    done = {} if args.trial else results.ledger.lines()
    jobs = {}
    for planned in (planned for planned in select(args.only) if planned.name not in done):
        if planned.version not in tags(args.artifacts):
            raise InputError(
                f"{args.artifacts}: has no version tagged '{planned.version}', which "
                f"{planned.name} needs; build it with: python -m experiments versions --data DIR"
            )
        changed = replace(planned, settings={**planned.settings, **overrides})
        jobs[planned.name] = partial(perform, changed, args, results)
    print(f"Runs to do: {len(jobs)}, for {results.ledger.path}", flush=True)
    side_by_side(jobs, args.jobs)


def merge(args: Namespace) -> None:
    """Add results from another machine. They replace runs of the same name, data and settings."""
    for other in map(Results, args.folders):
        if not (lines := other.ledger.lines()):
            raise InputError(f"{other.folder}: holds no results")
        for name, line in lines.items():
            if not line.get("data"):
                raise InputError(f"{other.ledger.path}: {name} has no 'data'; run it again")
            results = Results(args.results or folder_for(line["data"], other.departures))
            results.dedicate(other.departures)
            results.add(line, other.details(name))
        print(f"Runs added to {results.ledger.path}: {len(lines)}")


def draw(args: Namespace) -> None:
    """Draw the tables and the chart from the recorded results."""
    from experiments.page import Page

    results = _results(args)
    own = Path("docs/results.md") if results.folder == RECORDED else None
    page = args.page or own or results.folder / "experiments.md"
    Page(results).write(page)
    print(f"Wrote {page}")


def _results(args: Namespace) -> Results:
    return Results(args.results or folder_for(_data(args), {}))


def _data(args: Namespace) -> str:
    """What the chosen runs' versions were built from."""
    built = {planned.version for planned in select(args.only)} & tags(args.artifacts).keys()
    tag_of = {data_of(Version.open(tag, args.artifacts)): tag for tag in sorted(built)}
    if len(tag_of) > 1:
        raise InputError(
            f"{args.artifacts}: the versions {' and '.join(tag_of.values())} are of different "
            "data; build them again with: python -m experiments versions --data DIR"
        )
    return next(iter(tag_of), WORKING_SET)


def build_command() -> Command:
    command = Command("python -m experiments", description=__doc__)
    commands, subs = command.add_subparsers(required=True, metavar="COMMAND"), {}
    for action in (status, versions, run, merge, draw, starter, counts, require_gpu):
        text = action.__doc__
        sub = subs[action] = commands.add_parser(action.__name__, help=text, description=text)
        sub.set_defaults(action=action)
        if action in (status, versions, run, draw):
            examples = "such as paper, paper/all/0 or '*/mtmsn' (default: all)"
            sub.add_argument("only", nargs="*", metavar="EXPERIMENT[/ROW[/SEED]]", help=examples)
        if action not in (merge, require_gpu):
            sub.add_artifacts()
        if action in (status, run, merge, draw):
            sub.add_argument("--results", type=Path, help="default: a folder for each data set")
        if action in (run, starter):
            sub.add_argument("--runs", type=Path, default="runs", help="where the runs' folders go")
    subs[versions].add_argument("--data", required=True, help="what it lacks of DROP is fetched")
    subs[versions].add_argument("--flags", type=build_settings, default="", help="more for Luigi")
    sub = subs[run]
    sub.add_training_settings()
    sub.add_argument("--jobs", type=int, default=1, help="runs at once, then one thread each")
    sub.add_argument("--trial", type=Path, metavar="DIR", help="score validation alone, into DIR")
    subs[merge].add_argument("folders", type=Path, nargs="+", help="as run --results wrote them")
    subs[draw].add_argument("--page", type=Path, help="default: docs/results.md, or one of its own")
    subs[counts].add_argument("version", nargs="?", default=LATEST, help="an id, tag or path")
    return command
