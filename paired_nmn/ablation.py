"""Whether pairs help on a version: three rows of runs, their scores, and a verdict."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import asdict, dataclass
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from model.core.errors import InputError
from model.core.files import claim, read_json, write_json
from model.core.output.commands import import_user_code
from model.core.output.terminal import format_table
from model.core.tables import Question
from model.core.versions import LATEST, Version
from model.evaluation.compare import answer_sums
from model.evaluation.intervals import CONFIDENCE, Difference, Sums, mean_score, paired_difference
from model.runs import Run
from model.settings import Settings
from model.training.request import Request, make_request
from paired_nmn.api import Answerer, Tables, version_name
from paired_nmn.folds import make_folds
from paired_nmn.trials import ALL, LOG, NONE, ROWS, UNTIED, exact_request, logged, side_by_side

SEEDS = 3
SUMS = "f1_sums.json"  # in a run's folder
_CAUSES = {UNTIED: "the paired loss", NONE: "training with pairs"}  # of `all`'s lead on each


@dataclass(frozen=True)
class Ablation:
    version: str
    folds: int
    questions: int
    passages: int
    rows: dict[str, dict[str, Any]]  # the mean `f1`, its `spread`, and its value by seed, `seeds`
    gains: dict[str, Difference]
    verdict: str

    def __str__(self) -> str:
        where = f"in {self.folds} folds" if self.folds > 1 else "of validation"
        rows = [[name, len(r["seeds"]), r["f1"], r["spread"]] for name, r in self.rows.items()]
        parts = [
            f"Version {self.version}: {self.questions:,} questions on {self.passages:,} passages "
            f"{where}, predicted programs",
            format_table(["row", "seeds", "F1", "spread"], rows),
            format_table(["gain", f"F1 [{CONFIDENCE}%]"], self.gains.items()),
            self.verdict,
        ]
        return "\n\n".join(parts)


def ablate(
    artifact: Tables | str | Path | None,
    out: str | Path,
    *,
    seeds: int = SEEDS,
    folds: int | None = None,
    jobs: int = 1,
    preset: str | None = None,
    artifacts: str | Path = "artifacts",
    device: str = "auto",
    overwrite: bool = False,
    init: Answerer | str | Path | None = None,
    **settings: Any,
) -> Ablation:
    """Train and score the rows, as `paired-nmn ablate` does. `settings` are those of `--set`."""
    if seeds < 2:
        raise InputError(f"--seeds {seeds}: expected 2 or more, since one seed gives no interval")
    out, start = Path(out), init.run.path if isinstance(init, Answerer) else init
    version = _paired_version(name := version_name(artifact or ""), artifacts, start)
    given = {key: value for key, value in settings.items() if value is not None}
    changes = {"pairs": "all", "validate_every": 10**9}  # one, at the end, chooses nothing
    changes |= {k: ",".join(v) if isinstance(v, list | tuple) else v for k, v in given.items()}
    plan = make_request(out, name, artifacts, preset, changes, overwrite=True, init=start)
    _check_settings(common := plan.run.settings)
    out.mkdir(parents=True, exist_ok=True)
    with claim(out) as claimed:
        if not claimed:
            raise InputError(f"{out}: another process is training there")
        parts = make_folds(version, plan.run, folds, out)
        from model.networks import outside_code

        perform = partial(_perform, device, outside_code(), jobs > 1)
        folders: dict[str, dict[int, list[Path]]] = {row: {} for row in ROWS}
        to_do: dict[str, Callable[[], None]] = {}
        numbers = range(common.seed, common.seed + seeds)
        for seed, (at, fold), row in product(numbers, enumerate(parts), reversed(ROWS)):
            folder = out / row / (f"seed-{seed}-fold-{at}" if len(parts) > 1 else f"seed-{seed}")
            folders[row].setdefault(seed, []).append(folder)
            own = asdict(common) | ROWS[row] | {"seed": seed}
            request = exact_request(folder, fold.version, preset, own, overwrite, start)
            if not (request.run.finished and (folder / SUMS).exists()):
                to_do[str(folder)] = partial(perform, len(to_do) + 1, request, fold.scored)
        total = len(ROWS) * seeds * len(parts)
        print(f"Runs to do: {len(to_do)} of {total}", file=sys.stderr)
        side_by_side(to_do, jobs)
        sums = {row: list(map(_pooled, by_seed.values())) for row, by_seed in folders.items()}
    return _summary(version, len(parts), sums)


def _paired_version(name: str, artifacts: str | Path, init: str | Path | None) -> Version:
    if init:
        version = Run.open(init).version(artifacts, name)
    else:
        version = Version.open(name or LATEST, artifacts)
    if not any(version.manifest["counts"]["pairs"].values()):
        raise InputError(f"{version.path}: has no pairs; build a version with --sources template")
    return version


def _check_settings(settings: Settings) -> None:
    if settings.model != "nmn":
        raise InputError(f"model={settings.model}: has no steps for pairs to tie")
    if settings.pairs.lower() == "none":
        raise InputError("--pairs none: is already a row; name the other rows' sources, or all")
    if not settings.pair_weight:
        raise InputError("pair_weight=0: is already the row untied; set a weight above 0")
    if settings.validate_every < settings.epochs:
        raise InputError("validate_every: would let the scored questions choose the weights")


def _perform(
    device: str,
    outside: dict[str, dict[str, str]],
    quiet: bool,
    number: int,
    request: Request,
    scored: list[Question],
) -> None:
    """Train a run, unless it is finished, and store its scores."""
    from model.evaluation.predict import Predictor
    from model.launch import train
    from model.networks import outside_code

    for origin in (origin for named in outside.values() for origin in named.values()):
        import_user_code(origin)  # which a worker has not done
    if outside_code() != outside:
        raise InputError("a worker cannot import your own modules or terms; use --jobs 1")
    run = request.run
    (run.path / SUMS).unlink(missing_ok=True)  # of a run that this one replaces
    print(f"Run {number}: {run.path / LOG if quiet else run.path}", file=sys.stderr)
    with logged(run.path) if quiet else redirect_stdout(sys.stderr):
        if not run.finished:
            train(request, device)
        if run.settings.pairs != "none" and not run.record["data"]["pairs"]:
            raise InputError("the settings leave out every question that has a partner")
        predictor = Predictor(run.network(device), request.version.passages())
        answers = predictor.answers(scored)
    write_json(run.path / SUMS, answer_sums(scored, answers)["f1"])


def _pooled(folders: list[Path]) -> Sums:
    return {key: value for folder in folders for key, value in read_json(folder / SUMS).items()}


def _summary(version: Version, folds: int, sums: dict[str, list[Sums]]) -> Ablation:
    scores = {row: list(map(mean_score, runs)) for row, runs in sums.items()}
    rows = {row: {"f1": fmean(f), "spread": stdev(f), "seeds": f} for row, f in scores.items()}
    gains, sentences = {}, []
    for row, cause in _CAUSES.items():
        gains[f"{ALL} minus {row}"] = gain = paired_difference(sums[row], sums[ALL])
        sentences.append(verdict(cause, gain))
    sizes = [int(count) for _, count in sums[ALL][0].values()]
    return Ablation(version.id, folds, sum(sizes), len(sizes), rows, gains, "\n".join(sentences))


def verdict(cause: str, gain: Difference) -> str:
    low, high = gain.low, gain.high
    if low is None or high is None or low == high:
        return f"Nothing can be said of {cause}, as the scores do not vary."
    if low > 0:
        return f"{cause.capitalize()} helps, by {low:.1f} to {high:.1f} F1."
    if high < 0:
        return f"{cause.capitalize()} hurts, by {-high:.1f} to {-low:.1f} F1."
    return (
        f"No effect of {cause} is shown: it may cost {abs(low):.1f} F1, or add {high:.1f}.\n"
        f"  With these passages and seeds, a gain under {high - gain.mean:.1f} passes for noise."
    )
