"""The page of `evaluate`: where the points were lost, and each question's steps."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from tqdm import tqdm

from model.core.glossary import KINDS
from model.core.language import parse
from model.core.output.pages import render, write_page
from model.core.output.terminal import printable
from model.evaluation.details import BROKE, MENDED, Row, change
from model.evaluation.evaluate import Evaluation
from model.evaluation.explain import explanations
from model.evaluation.explanation import Explanation, Shade
from model.evaluation.scores import remarks

MISPARSED = "misparsed"
MOST_SLICES = 50  # a user's column with more values, such as a note, is only searched

Entry = dict[str, Any]  # a question, as errors.js reads it


def write_error_page(path: Path, scored: Sequence[Evaluation], passages: Mapping[str, str]) -> None:
    """For one run, or for two on the same questions."""
    by_passage, by_kind = defaultdict(list), defaultdict(list)
    by_column: dict[str, dict[str, list[Entry]]] = defaultdict(dict)
    answers = [_answers(one) for one in scored]
    for at, question in enumerate(scored[0].questions):
        row = scored[0].rows[at]
        entry = {"id": row["question_id"], "text": row["question"], "kind": row["kind"] or "other"}
        entry |= {"accepted": question.accepted, "program": row["gold_program"]}
        entry |= {"outcomes": _outcomes(row, scored[-1].rows[at])}
        entry |= {"runs": [own[at] for own in answers]}
        entry |= {"slices": [f"{cell.column}: {cell.text}" for cell in question.own_cells]}
        for cell, name in zip(question.own_cells, entry["slices"], strict=True):
            by_column[cell.column].setdefault(name, []).append(entry)
        by_passage[row["passage_id"]].append(entry)
        by_kind[entry["kind"]].append(entry)
    every = [entry for entries in by_kind.values() for entry in entries]
    kinds = [{"name": kind} | _losses(entries, len(every)) for kind, entries in by_kind.items()]
    listed = [{"id": key, "text": passages[key], "questions": qs} for key, qs in by_passage.items()]
    page = render(
        __package__,
        "errors.html",
        passages=listed,
        runs=[printable(one.run.name) for one in scored],
        results=[one.result for one in scored],
        kinds=sorted(kinds, key=lambda kind: -kind["lost"]),
        slices=[
            {"name": name} | _losses(entries, len(every))
            for slices in by_column.values()
            if len(slices) <= MOST_SLICES
            for name, entries in sorted(slices.items())
        ],
        meanings=KINDS,
        remarks=remarks,
        total=_losses(every, len(every)),
    )
    write_page(path, page)


def _outcomes(first: Row, second: Row) -> list[str]:
    programs = first["program"], first["gold_program"]
    misparsed = all(programs) and len({parse(program).shape for program in programs}) > 1
    found = "right" if first["em"] else "wrong", misparsed and MISPARSED, change(first, second)
    return [outcome for outcome in (*found, not first["prediction"] and "declined") if outcome]


def _losses(entries: list[Entry], total: int) -> dict[str, Any]:
    f1 = [
        fmean(run["f1"] for run in runs) for runs in zip(*(e["runs"] for e in entries), strict=True)
    ]
    counts = {k: sum(k in e["outcomes"] for e in entries) for k in (MISPARSED, MENDED, BROKE)}
    lost = (100 - f1[0]) * len(entries) / total
    return {"questions": len(entries), "f1": f1, "lost": lost} | counts


def _answers(scored: Evaluation) -> list[dict[str, Any]]:
    requests = [
        (question.passage_id, question.question, program)
        for question, program in zip(scored.questions, scored.given, strict=True)
    ]
    explained = explanations(scored.predictor, requests, typed=False)
    rows = tqdm(scored.rows, "Explaining", mininterval=1)
    return [
        {key: row[key] for key in ("prediction", "confidence", "f1", "matched", "program")}
        | {"notes": shown.notes, "steps": _steps(shown)}
        for row, shown in zip(rows, explained, strict=True)
    ]


def _steps(shown: Explanation) -> list[dict[str, Any]]:
    return [
        {"heading": shown.heading(at), "likeliest": step.likeliest, "workings": step.workings}
        | {"question": _packed(step.question), "passage": _packed(step.passage)}
        for at, step in enumerate(shown.steps)
    ]


def _packed(shades: Sequence[Shade]) -> list[int]:
    """Start, end and tenths of weight, in a row. Neighbours of one shade are joined."""
    packed: list[int] = []
    for shade in shades:
        tenths = round(10 * shade.weight)
        if packed and packed[-1] == tenths and shade.start - packed[-2] <= 1:
            packed[-2] = shade.end
        elif tenths:
            packed += [shade.start, shade.end, tenths]
    return packed
