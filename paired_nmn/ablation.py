"""Whether pairs help on a version: training and scoring three rows of runs."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import asdict
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from model.core.errors import InputError
from model.core.files import claim, read_json, write_json
from model.core.output.commands import import_user_code
from model.core.tables import TEST, TRAIN, Question
from model.core.versions import LATEST, Version
from model.evaluation.baseline import baseline_answers
from model.evaluation.compare import answer_sums
from model.evaluation.intervals import mean_score
from model.evaluation.overlap import unseen_questions
from model.evaluation.scores import asked_questions
from model.runs import Run
from model.settings import Settings
from model.training.request import Request, make_request
from paired_nmn.api import Answerer, Tables, as_changes, run_path, version_name
from paired_nmn.folds import make_folds
from paired_nmn.trials import LOG, ROWS, exact_request, logged, side_by_side
from paired_nmn.verdicts import Ablation

SEEDS = 3
ASKED = "ablation.json"  # what the last command in a folder asked for
SCORES = "scores.json"  # in a run's folder


def ablate(
    artifact: Tables | str | Path | None,
    out: str | Path,
    *,
    seeds: int | None = None,
    folds: int | None = None,
    jobs: int = 1,
    preset: str | None = None,
    artifacts: str | Path = "artifacts",
    device: str = "auto",
    resume: bool = False,
    overwrite: bool = False,
    init: Answerer | str | Path | None = None,
    **settings: Any,
) -> Ablation:
    """Train and score the rows, as `paired-nmn ablate` does. `settings` are those of `--set`."""
    out, named = Path(out), {"artifact": version_name(artifact), "init": run_path(init)}
    given = named | {"seeds": seeds, "folds": folds, "preset": preset}
    asked: dict[str, Any] = read_json(out / ASKED) if resume and (out / ASKED).exists() else {}
    asked |= {key: value for key, value in given.items() if value not in (None, "")}
    if resume and not (asked or settings):
        raise InputError(f"{out}: holds no ablation to resume; give the flags that start it")
    changes = {"pairs": "all", "validate_every": 10**9}  # one, at the end, chooses nothing
    changes |= asked.get("settings", {}) | {k: str(v) for k, v in as_changes(settings).items()}
    name, preset, start = map(asked.get, ("artifact", "preset", "init"))
    if (seeds := asked.get("seeds", SEEDS)) < 2:
        raise InputError(f"--seeds {seeds}: expected 2 or more, since one seed gives no interval")
    version = _paired_version(name, artifacts, start)
    plan = make_request(out, name, artifacts, preset, changes, overwrite=True, init=start).run
    _check_settings(common := plan.settings)
    out.mkdir(parents=True, exist_ok=True)
    with claim(out) as claimed:
        if not claimed:
            raise InputError(f"{out}: another process is training there")
        numbers = range(common.seed, common.seed + seeds)
        parts = make_folds(version, plan, asked.get("folds"), numbers, out)
        from model.networks import outside_code

        perform = partial(_perform, device, outside_code(), jobs > 1)
        files: dict[str, list[Path]] = {row: [] for row in ROWS}
        to_do: dict[str, Callable[[], None]] = {}
        for fold, row in product(parts, reversed(ROWS)):
            files[row].append(file := out / row / fold.name / SCORES)
            own = asdict(common) | ROWS[row] | {"seed": fold.seed}
            request = exact_request(file.parent, fold.version, preset, own, overwrite, start)
            if not (request.run.finished and file.exists()):
                to_do[str(file.parent)] = partial(perform, len(to_do) + 1, request, fold.scored)
        places = {"artifact": str(version.path.resolve()), "settings": changes}
        write_json(out / ASKED, asked | places | {"init": start and plan.record["init"]["path"]})
        print(f"Runs to do: {len(to_do)} of {len(ROWS) * len(parts)}", file=sys.stderr)
        side_by_side(to_do, jobs)
        scores = {row: list(map(read_json, own)) for row, own in files.items()}
    guessed = [
        answer_sums(fold.scored, baseline_answers(training, fold.scored))["f1"]
        for fold in parts
        for training in [asked_questions(fold.version.questions(), TRAIN)]
    ]
    return Ablation.of(version.id, len(parts) // seeds, scores, mean_score(*guessed))


def _paired_version(name: str | None, artifacts: str | Path, init: str | None) -> Version:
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
    from model.evaluation.disagreement import agreement_sums
    from model.evaluation.faithfulness import faithfulness
    from model.evaluation.predict import Predictor
    from model.launch import train
    from model.networks import outside_code

    for origin in (origin for named in outside.values() for origin in named.values()):
        import_user_code(origin)  # which a worker has not done
    if outside_code() != outside:
        raise InputError("a worker cannot import your own modules or terms; use --jobs 1")
    run, version = request.run, request.version
    (run.path / SCORES).unlink(missing_ok=True)  # of a run that this one replaces
    print(f"Run {number}: {run.path / LOG if quiet else run.path}", file=sys.stderr)
    with logged(run.path) if quiet else redirect_stdout(sys.stderr):
        if not run.finished:
            train(request, device)
        if run.settings.pairs != "none" and not run.record["data"]["pairs"]:
            raise InputError("the settings leave out every question that has a partner")
        predictor = Predictor(run.network(device), version.passages())
        scores: dict[str, Any] = answer_sums(scored, predictor.answers(scored))
        scores |= agreement_sums(predictor, scored, version.probes())
        tested = asked_questions(version.questions(), TEST)
        tested = unseen_questions(tested, version, run.trained_on(version))
        scores["faithfulness"] = faithfulness(predictor, tested, version.annotations())
    write_json(run.path / SCORES, scores)
