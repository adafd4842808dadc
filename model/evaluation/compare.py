"""Compare runs: mean and spread over seeds, and intervals over passages and seeds."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from model.core.errors import InputError
from model.core.metric import score_one
from model.core.output.terminal import format_table
from model.core.tables import Question
from model.core.versions import Version
from model.evaluation.intervals import (
    CONFIDENCE,
    Difference,
    Sums,
    mean_score,
    paired_difference,
    passage_sums,
)
from model.evaluation.overlap import scored_questions
from model.evaluation.scores import (
    PROGRAMS,
    asked_questions,
    check_choice,
    describe_headline,
    headline,
)
from model.presets import PRESETS
from model.runs import Run

METRICS = {"f1": "F1", "em": "EM"}


def answer_sums(
    questions: Sequence[Question], answers: Mapping[str, Sequence[str]]
) -> dict[str, Sums]:
    scores = [(q.passage_id, score_one(q, answers.get(q.question_id))) for q in questions]
    return {
        name: passage_sums((key, 100 * both[at]) for key, both in scores)
        for at, name in enumerate(METRICS)
    }


def seed_groups(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """Runs that differ only in seed, named by what sets them apart from the other groups."""
    recipes = [run.recipe | {"finished": run.finished} for run in runs]
    differing = [key for key, value in recipes[0].items() if any(r[key] != value for r in recipes)]
    if len({run.record["preset"] for run in runs}) > 1:
        differing = ["preset", *_beyond_presets(runs, differing)]
    groups: dict[str, list[Run]] = defaultdict(list)
    for run, recipe in zip(runs, recipes, strict=True):
        facts = recipe | {"preset": run.record["preset"]}
        group = groups[" ".join(f"{key}={facts[key]}" for key in differing or ["preset"])]
        if twins := [other for other in group if _draw(other) == _draw(run)]:
            raise InputError(
                f"{run.path}: has the settings and seed of {twins[0].path}; name each run once"
            )
        group.append(run)
    return dict(groups)


def _draw(run: Run) -> tuple[int, str | None]:
    """What sets a run apart from the others of its recipe."""
    return run.settings.seed, run.record.get("init", {}).get("sha256")


def _beyond_presets(runs: Sequence[Run], keys: list[str]) -> list[str]:
    """The keys whose values the runs' presets do not explain."""
    presets = [asdict(PRESETS[run.record["preset"]]) for run in runs]
    return [
        key
        for key in keys
        if any(
            run.recipe.get(key) != own.get(key, ...) for run, own in zip(runs, presets, strict=True)
        )
    ]


def compare_runs(
    runs: Sequence[Run],
    split: str = "validation",
    programs: str = "predicted",
    artifact: str | None = None,
    artifacts: str | Path = "artifacts",
    device: str = "auto",
    choice: str | None = None,
) -> dict[str, Any]:
    """Score every run and set each group against the first. `choice` is `paper` or `all`."""
    check_choice("programs", programs, PROGRAMS)
    check_choice("questions", choice or "all", ("paper", "all"))
    groups = seed_groups(runs)
    version = _common_version(runs, split, artifact, artifacts)
    unseen, left_out = scored_questions(runs, version, split)
    limited = choice == "paper" if choice else all(run.settings.paper_set_only for run in runs)
    name, questions = headline(unseen, limited)
    if choice == "paper" and name == "all":
        raise InputError(f"{version.path}: has no {split} questions in the paper set")
    basis = {"headline": name, "questions": len(questions), "left_out": left_out}
    from model.evaluation.predict import Predictor

    def scored(run: Run) -> dict[str, Sums]:
        predictor = Predictor(run.network(device), version.passages())
        answers = predictor.answers(questions, programs == "gold", progress=True)
        return answer_sums(questions, answers)

    sums = {name: [scored(run) for run in group] for name, group in groups.items()}
    first = next(iter(groups))

    def summary(name: str, metric: str) -> dict[str, Any]:
        reference, ours = ([run[metric] for run in sums[group]] for group in (first, name))
        scores = [mean_score(run) for run in ours]
        return {
            "runs": scores,
            "mean": statistics.mean(scores),
            "spread": statistics.stdev(scores) if len(scores) > 1 else None,
            "difference": None if name == first else asdict(paired_difference(reference, ours)),
        }

    return {
        "split": split,
        "programs": programs,
        **basis,
        "scored_on": describe_headline(basis),
        "passages": len({question.passage_id for question in questions}),
        "groups": [
            {"name": name, "runs": [run.name for run in group], "finished": group[0].finished}
            | {metric: summary(name, metric) for metric in METRICS}
            for name, group in groups.items()
        ],
    }


def _common_version(
    runs: Sequence[Run], split: str, artifact: str | None, artifacts: str | Path
) -> Version:
    """The first run's version, if the others' have the same questions."""
    versions, expected = [run.version(artifacts, artifact) for run in runs], None
    for run, version in zip(runs, versions, strict=True):
        passages, questions = version.passages(), asked_questions(version.questions(), split)
        asked = {q.question_id: (passages[q.passage_id], q.question, q.golds) for q in questions}
        expected = expected or asked
        if asked != expected:
            shared = sum(expected.get(key) == value for key, value in asked.items())
            raise InputError(
                f"{run.path}: is scored on other {split} questions than {runs[0].path} "
                f"({len(asked):,} against {len(expected):,}, with {shared:,} in common); "
                "name one version for all runs with --artifact"
            )
    return versions[0]


def format_comparison(result: dict[str, Any]) -> str:
    parts = [
        f"{result['questions']:,} {result['split']} questions on {result['passages']:,} passages, "
        f"{result['programs']} programs\nScored on {result['scored_on']}."
    ]
    for metric, title in METRICS.items():
        rows = []
        for group in result["groups"]:
            name, scores = group["name"] + " (unfinished)" * (not group["finished"]), group[metric]
            gain = scores["difference"] and Difference(**scores["difference"])
            against = [gain, f"{gain.p_value:.4f}" if gain and gain.p_value else None]
            rows.append([name, len(group["runs"]), scores["mean"], scores["spread"], *against])
        header = ["group", "seeds", title, "spread", f"difference [{CONFIDENCE}%]", "p"]
        parts.append(format_table(header, rows))
    parts.append(
        "Spread is the standard deviation over seeds. Differences are from the first group;\n"
        "their intervals allow for other passages and other seeds."
    )
    return "\n\n".join(parts)
