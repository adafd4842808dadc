"""Everything that `evaluate` reports about a run, as JSON and as text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from model.core.errors import InputError
from model.core.language import Node, parse
from model.core.output.terminal import format_table, warn
from model.core.tables import SPLITS, TEST, TRAIN, Annotation, Probe, Question, to_rows
from model.core.versions import Version
from model.evaluation.baseline import baseline_answers
from model.evaluation.details import Row, detail_rows
from model.evaluation.overlap import warn_of_overlap
from model.evaluation.scores import asked_questions, format_report, report
from model.runs import Run

if TYPE_CHECKING:
    from model.evaluation.predict import Predictor

PROGRAMS = ("predicted", "gold")


@dataclass(frozen=True)
class Evaluation:
    """A run's answers on a split."""

    run: Run
    predictor: "Predictor"
    questions: list[Question]
    given: list[Node | None]  # the gold programs that were run instead of the parser's
    rows: list[Row]  # of `detail_rows`
    result: dict[str, Any]


def evaluate_run(
    run: Run,
    version: Version,
    split: str = "validation",
    programs: str = "predicted",
    device: str = "auto",
) -> dict[str, Any]:
    return evaluation(run, version, split, programs, device).result


def evaluation(run: Run, version: Version, split: str, programs: str, device: str) -> Evaluation:
    if programs not in PROGRAMS:
        raise InputError(f"programs: '{programs}' is not one of {', '.join(PROGRAMS)}")
    if split not in SPLITS:
        raise InputError(f"split: '{split}' is not one of {', '.join(SPLITS)}")
    every_question = version.questions()
    questions = asked_questions(every_question, split)
    if not questions:
        advice = "; build one with [paths] test set" if split == TEST else ""
        raise InputError(f"{version.path}: has no {split} questions{advice}")
    from model.evaluation.predict import Predictor

    predictor = Predictor(run.network(device), version.passages())
    runs_gold = programs == "gold" and predictor.has_steps
    gold = [parse(q.program) if q.program and runs_gold else None for q in questions]
    given = [None if program and predictor.lacking(program) else program for program in gold]
    if unknown := given.count(None) - gold.count(None):
        warn(f"{unknown:,} gold programs need a module that {run.path} lacks; it uses its parser's")
    predictions = predictor.predict(questions, runs_gold, progress=True)
    answers = {q.question_id: p.answer for q, p in zip(questions, predictions, strict=True)}
    baseline = baseline_answers(asked_questions(every_question, TRAIN), questions)
    result = report(questions, answers, baseline)
    result |= {"version": version.id, "split": split, "programs": programs}
    result |= step_scores(predictor, version, questions)
    return Evaluation(run, predictor, questions, given, detail_rows(questions, predictions), result)


def scored_version(
    runs: Sequence[Run], split: str, artifact: str | Path | None, artifacts: str | Path
) -> Version:
    """The named version, or else the first run's own. Warns of a run that trained on its split."""
    version = Version.open(artifact, artifacts) if artifact else runs[0].version(artifacts)
    for run in runs:
        if run.record["version"]["id"] != version.id:
            scored = asked_questions(version.questions(), split)
            warn_of_overlap(run, scored, version.passages(), artifacts)
    return version


def step_scores(
    predictor: "Predictor", version: Version, questions: list[Question]
) -> dict[str, Any]:
    """`disagreement` and `faithfulness`, each where the questions and the run allow it."""
    if not predictor.has_steps:
        return {}
    from model.evaluation.disagreement import probe_losses
    from model.evaluation.faithfulness import faithfulness

    result: dict[str, Any] = {}
    if losses := probe_losses(predictor, questions, to_rows(Probe, version.table("probes"))):
        result |= {"disagreement": round(fmean(losses), 4), "probes": len(losses)}
    held_out = [question for question in questions if question.split == TEST]
    if held_out and "annotations.parquet" in version.manifest["files"]:
        annotations = to_rows(Annotation, version.table("annotations"))
        if scores := faithfulness(predictor, held_out, annotations):
            result["faithfulness"] = scores
    return result


def format_evaluation(result: dict[str, Any]) -> str:
    parts = [
        f"Version {result['version']}, {result['split']} split, {result['programs']} programs",
        format_report(result),
    ]
    if "disagreement" in result:
        parts.append(
            f"Disagreement, the mean paired loss over {result['probes']:,} probes: "
            f"{result['disagreement']:.2f}"
        )
    if scores := result.get("faithfulness"):
        by_module, uniform = scores["by_module"].values(), scores["uniform_by_module"].values()
        rows = [
            ["this run", scores["overall"], *by_module, scores["inside"]],
            ["uniform", scores["uniform"], *uniform, scores["uniform_inside"]],
        ]
        parts.append(
            f"Faithfulness on {scores['questions']:,} annotated questions. Lower is better, except "
            "for inside,\nthe percentage of find's mass that lies in the gold spans.\n"
            + format_table(["", "overall", *scores["by_module"], "inside"], rows)
        )
    return "\n\n".join(parts)
