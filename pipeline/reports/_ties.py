"""What a version's ties can teach: a tie helps only where its two sides differ."""

from collections import Counter, defaultdict
from functools import cache
from typing import Any

from model.core.language import parse
from model.core.output.terminal import format_table
from model.core.versions import Version

_SHOWN = 6  # links of each source
# A program is of the first kind whose mark is in its shape.
_KINDS = {
    "-compare-": "comparison",
    "time-diff": "time between",
    "month-diff": "time between",
    "day-diff": "time between",
    "num-diff": "difference",
    "num-add": "sum",
    "sum-num": "sum",
    "count": "count",
    "-max-": "extreme",
    "-min-": "extreme",
    "find-num": "number",
    "find-date": "date",
    "project": "name",
}


@cache
def _kind(program: str) -> str:
    shape = parse(program).shape
    return next((kind for mark, kind in _KINDS.items() if mark in shape), "spans")


def tie_report(version: Version) -> dict[str, Any]:
    """By source: the percentage with identical arguments, and which kinds are linked to which."""
    programs = {question.question_id: question.program or "" for question in version.questions()}
    identical, linked = defaultdict(list), defaultdict(set)
    for pair in version.pairs():
        identical[pair.source].append(pair.argument.lower() == pair.partner_argument.lower())
        kinds = _kind(programs[pair.question_id]), _kind(programs[pair.partner_id])
        linked[pair.source].add((kinds, pair.question_id))
    return {
        source: {
            "ties": len(same),
            "identical_arguments": round(100 * sum(same) / len(same), 1),
            "links": [
                {"question": ours, "partner": theirs, "questions": count}
                for (ours, theirs), count in Counter(
                    k for k, _ in sorted(linked[source])
                ).most_common()
            ],
        }
        for source, same in identical.items()
    }


def format_ties(report: dict[str, Any]) -> str:
    shares = [[source, own["ties"], own["identical_arguments"]] for source, own in report.items()]
    links = [
        [source, *link.values()] for source, own in report.items() for link in own["links"][:_SHOWN]
    ]
    tables = (
        format_table(["source", "ties", "with identical arguments, %"], shares),
        format_table(["source", "kind of question", "of partner", "questions"], links),
    )
    return "\n\n".join(tables)
