"""Everything that `evaluate` reports about a run, as JSON and as text."""

from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from model.core.errors import InputError
from model.core.language import parse
from model.core.report import format_table, warn
from model.core.tables import TEST, TRAIN, Annotation, Probe, Question, to_rows
from model.core.versions import Version
from model.evaluation.baseline import baseline_answers
from model.evaluation.details import check_details_file, detail_rows, write_details
from model.evaluation.scores import asked_questions, format_report, report
from model.runs import Run

if TYPE_CHECKING:
    from model.evaluation.predict import Predictor

PROGRAMS = ("predicted", "gold")


def evaluate_run(
    run: Run,
    version: Version,
    split: str = "validation",
    programs: str = "predicted",
    device: str = "auto",
    details: Path | None = None,
) -> dict[str, Any]:
    """`details` is a file to write each question's row to."""
    if details:
        check_details_file(details)
    if programs not in PROGRAMS:
        raise InputError(f"programs: '{programs}' is not one of {', '.join(PROGRAMS)}")
    every_question = version.questions()
    questions = asked_questions(every_question, split)
    if not questions:
        raise InputError(f"{version.path}: has no {split} questions")
    from model.evaluation.predict import Predictor

    predictor = Predictor(run.network(device), version.passages())
    gold = [parse(q.program) for q in questions if q.program and programs == "gold"]
    if unknown := sum(bool(predictor.lacking(program)) for program in gold):
        warn(f"{unknown:,} gold programs need a module that {run.path} lacks; it uses its parser's")
    predictions = predictor.predict(questions, programs == "gold", progress=True)
    answers = {q.question_id: p.answer for q, p in zip(questions, predictions, strict=True)}
    if details:
        write_details(detail_rows(questions, predictions), details)
    baseline = baseline_answers(asked_questions(every_question, TRAIN), questions)
    about = {"version": version.id, "split": split, "programs": programs}
    return report(questions, answers, baseline) | about | step_scores(predictor, version, questions)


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
