"""Everything that `evaluate` reports about a run, as JSON and as text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from model.core.language import Node
from model.core.output.terminal import format_table
from model.core.tables import TEST, TRAIN, Question
from model.core.versions import Version
from model.evaluation.baseline import baseline_answers
from model.evaluation.details import Row, detail_rows
from model.evaluation.intervals import mean_score
from model.evaluation.official import warn_of_unknown_answers
from model.evaluation.overlap import scored_questions
from model.evaluation.scores import PROGRAMS, asked_questions, check_choice, format_report, report
from model.runs import Run

if TYPE_CHECKING:
    from model.evaluation.predict import Predictor


@dataclass(frozen=True)
class Evaluation:
    """A run's answers on a split."""

    run: Run
    predictor: "Predictor"
    questions: list[Question]
    given: list[Node | None]  # the gold programs that were run instead of the parser's
    rows: list[Row]  # of `detail_rows`
    result: dict[str, Any]


def evaluate_runs(
    runs: Sequence[Run], version: Version, split: str, programs: str, device: str
) -> list[Evaluation]:
    """Each run's answers to the same questions."""
    check_choice("programs", programs, PROGRAMS)
    questions, left_out = scored_questions(runs, version, split)
    warn_of_unknown_answers(questions, version.path)
    baseline = baseline_answers(asked_questions(version.questions(), TRAIN), questions)
    facts = {"left_out": left_out, "version": version.id, "split": split, "programs": programs}
    limited = all(run.settings.paper_set_only for run in runs)
    from model.evaluation.predict import Predictor

    def evaluation(run: Run) -> Evaluation:
        predictor = Predictor(run.network(device), version.passages())
        predictor.expect(questions, version.probes())
        given = predictor.gold_programs(questions, wanted=programs == "gold")
        predictions = predictor.predict(questions, given, progress=True)
        result = report(questions, predictions, baseline, limited) | facts
        result |= {"finished": run.finished} | step_scores(predictor, version, questions)
        rows = detail_rows(questions, predictions)
        return Evaluation(run, predictor, questions, given, rows, result)

    return list(map(evaluation, runs))


def step_scores(
    predictor: "Predictor", version: Version, questions: list[Question]
) -> dict[str, Any]:
    """Agreement and faithfulness, each where the questions and the run allow it."""
    if not predictor.network.vocabulary:
        return {}
    from model.evaluation.disagreement import agreement_sums
    from model.evaluation.faithfulness import faithfulness

    result: dict[str, Any] = {}
    for name, sums in agreement_sums(predictor, questions, version.probes()).items():
        if sums:
            result |= {name: round(mean_score(sums), 4), "probes": sum(n for _, n in sums.values())}
    held_out = [question for question in questions if question.split == TEST]
    if scores := faithfulness(predictor, held_out, version.annotations()):
        result["faithfulness"] = scores
    return result


def format_evaluation(result: dict[str, Any]) -> str:
    parts = [
        f"Version {result['version']}, {result['split']} split, {result['programs']} programs",
        format_report(result),
    ]
    if "disagreement" in result:
        parts.append(
            "Disagreement, the mean paired loss over {probes:,} held-out pairs: {disagreement:.2f}"
            "\nNet agreement, which is 0 for vague attention: {net_agreement:.1f}".format(**result)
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
