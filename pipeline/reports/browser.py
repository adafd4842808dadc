"""A page to browse a version: its scores, its rejects, and each passage's questions and links."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from heapq import nlargest
from pathlib import Path
from typing import Any

from model.core.glossary import KINDS, REFUSALS
from model.core.language import parse
from model.core.output.pages import render, write_page
from model.core.tables import DROP_ORIGIN, SEARCHED, SPLITS, Question
from model.core.versions import Version
from pipeline.reports.charts import histogram
from pipeline.reports.contents import show
from pipeline.reports.sweep import best_first, scores_of_version
from pipeline.store.outputs import is_built
from pipeline.tasks.dataset import SOURCES

HELD_OUT = "held-out"  # listed with the sources, although such a partner is never trained on
OPENING_WORDS, MOST_OPENINGS = 3, 50


def write_version_page(path: Path, version: Version, artifacts: Path) -> None:
    shown = show(version, examples=0)
    refusals = sum(map(Counter, shown["refused"].values()), Counter[str]())
    page = render(
        __package__,
        "version.html",
        **shown,
        splits=SPLITS,
        openings=_openings(version),
        histograms=_histograms(version, artifacts),
        refusals=dict(refusals.most_common()),
        passages=_passages(version),
        meanings=KINDS,
        refusal_meanings=REFUSALS,
    )
    write_page(path, page)


def _opening(question: Question) -> str | None:
    """The first words of a question that no rule reads."""
    if question.origin == DROP_ORIGIN and (
        not question.program or question.program_rule == SEARCHED
    ):
        return " ".join(question.question.lower().split()[:OPENING_WORDS])
    return None


def _openings(version: Version) -> list[dict[str, Any]]:
    """The commonest ones, which is where a wording would help."""
    groups = defaultdict(list)
    for question in version.questions():
        if words := _opening(question):
            groups[words].append(question)
    return [
        {"words": words, "questions": len(asked), "example": asked[0].question}
        | {"reasons": Counter(q.reject_reason or SEARCHED for q in asked).most_common()}
        for words, asked in nlargest(MOST_OPENINGS, groups.items(), key=lambda group: len(group[1]))
    ]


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
        if scores:
            charts.append(
                {"source": source, "threshold": threshold, "kept": kept}
                | {"dropped": len(scores) - kept if whole else None}
                | {"picture": histogram(scores, threshold)}
            )
    return charts


def _passages(version: Version) -> list[dict[str, Any]]:
    """As version.js reads them. A link names its partner by its place in the passage's list."""
    questions = {question.question_id: question for question in version.questions()}
    partners: dict[str, dict[tuple[str | None, ...], int]] = defaultdict(dict)
    links, asked = defaultdict(list), defaultdict(list)
    for key, source, score, partner, *rest in _links(version, questions):
        known = partners[questions[key].passage_id]
        links[key].append([source, score, known.setdefault(partner, len(known)), *rest])
    for key, question in questions.items():
        if question.origin == DROP_ORIGIN or key in links:
            asked[question.passage_id].append(
                {"id": key, "text": question.question, "split": question.split}
                | {"answers": question.accepted, "links": links[key]}
                | {"program": question.program, "rule": question.program_rule}
                | {"guesses": question.guesses, "reason": question.reject_reason}
                | {"opening": _opening(question)}
            )
    texts = version.passages()
    training_first = sorted(asked, key=lambda key: SPLITS.index(asked[key][0]["split"]))
    return [
        {"id": key, "text": texts[key], "questions": asked[key], "partners": list(partners[key])}
        for key in training_first
    ]


def _links(version: Version, questions: dict[str, Question]) -> Iterator[tuple[Any, ...]]:
    """A question's id, the source, the score, the partner, the two steps, and any refusal."""
    for pair in version.pairs():
        partner = questions[pair.partner_id]
        ours = _step(questions[pair.question_id].program, pair.node)
        steps = ours, _step(partner.program, pair.partner_node)
        described = pair.partner_id, partner.question, "; ".join(partner.answer.strings)
        yield pair.question_id, pair.source, pair.score, described, *steps
    for probe in version.probes():
        ours = _step(questions[probe.question_id].program, probe.node)
        steps = ours, _step(probe.partner_program, probe.partner_node)
        yield probe.question_id, HELD_OUT, None, (None, probe.partner_question), *steps
    for row in version.refused():
        ours = _step(questions[row.question_id].program, row.node)
        steps = ours, _step(row.partner_program, row.partner_node)
        partner_of = row.partner_id, row.partner_question
        yield row.question_id, row.source, row.score, partner_of, *steps, row.reason


@cache
def _step(program: str | None, node: int) -> str:
    """With its inputs, since a step such as find-max-num has no words of its own."""
    return str(list(parse(program).post_order())[node]) if program else ""
