"""A page to browse a version: its scores, its rejects, and each passage's questions and links."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from model.core.language import parse
from model.core.pages import render
from model.core.tables import DROP_ORIGIN, SPLITS, Probe, Question, to_rows
from model.core.versions import Version
from pipeline.reports.charts import histogram
from pipeline.reports.contents import show
from pipeline.reports.sweep import best_first, scores_of_version
from pipeline.store.outputs import is_built
from pipeline.tasks.dataset import SOURCES

PROBE = "probe"  # listed with the sources, although no probe is trained on
_REFUSED = "refused."  # starts the stage's count of each reason


def version_page(version: Version, artifacts: Path) -> str:
    return render(
        __package__,
        "version.html",
        **show(version, examples=0),
        splits=SPLITS,
        histograms=_histograms(version, artifacts),
        passages=_passages(version),
    )


def _histograms(version: Version, artifacts: Path) -> list[dict[str, Any]]:
    """A version holds the kept scores. The others are shown while their stage is stored."""
    stored, pairs, charts = scores_of_version(version, artifacts), version.pairs(), []
    for source in version.manifest["sources"]:
        scores = [pair.score for pair in pairs if pair.source == source and pair.score is not None]
        kept, whole = len(scores), source in stored and is_built(stored[source][0])
        if whole:
            scores = [pair["score"] for pair in best_first(source, *stored[source])]
        stage = SOURCES[source].get_task_family() if source in SOURCES else source
        threshold = version.manifest["settings"].get(stage, {}).get("threshold")
        counts = version.manifest["stages"].get(stage, {}).get("counts", {})
        refused = {k.removeprefix(_REFUSED): n for k, n in counts.items() if k.startswith(_REFUSED)}
        if scores:
            charts.append(
                {"source": source, "threshold": threshold, "kept": kept, "refused": refused}
                | {"dropped": len(scores) - kept if whole else None}
                | {"picture": histogram(scores, threshold)}
            )
    return charts


def _passages(version: Version) -> list[dict[str, Any]]:
    questions = {question.question_id: question for question in version.questions()}
    links = _links(version, questions)
    asked = defaultdict(list)
    for key, question in questions.items():
        if question.origin == DROP_ORIGIN or key in links:
            asked[question.passage_id].append(
                {"id": key, "text": question.question, "split": question.split}
                | {"answer": question.answer.strings, "links": links.get(key, [])}
                | {"program": question.program, "reason": question.reject_reason}
            )
    texts = version.passages()
    training_first = sorted(asked, key=lambda key: SPLITS.index(asked[key][0]["split"]))
    return [{"id": key, "text": texts[key], "questions": asked[key]} for key in training_first]


def _links(version: Version, questions: dict[str, Question]) -> dict[str, list[dict[str, Any]]]:
    links = defaultdict(list)
    for pair in version.pairs():
        links[pair.question_id].append(
            {"source": pair.source, "score": pair.score, "id": pair.partner_id}
            | {"text": questions[pair.partner_id].question}
            | {"arguments": [pair.argument, pair.partner_argument]}
        )
    for probe in to_rows(Probe, version.table("probes")):
        ours = _argument(questions[probe.question_id].program or "", probe.node)
        links[probe.question_id].append(
            {"source": PROBE, "score": None, "id": None, "text": probe.partner_question}
            | {"arguments": [ours, _argument(probe.partner_program, probe.partner_node)]}
        )
    return links


def _argument(program: str, node: int) -> str:
    return list(parse(program).post_order())[node].argument
