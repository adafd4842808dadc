"""The pairs that a version leaves out: those that a rule refused, and those that a user vetoed."""

from collections.abc import Hashable, Iterable, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from model.core.tables import (
    DROP_ORIGIN,
    PRACTICE_ORIGIN,
    Pair,
    Question,
    Refused,
    to_rows,
    to_table,
)
from pipeline.corrections import Correction, originals
from pipeline.pairs.mining.matching import Refusal

VETOED = "vetoed"

Tables = dict[str, pa.Table]
Partners = Mapping[str, tuple[str, str]]  # the words and the program, by id


def only_of(
    questions: list[Question], tables: Tables, names: Iterable[str], column: str = "question_id"
) -> Tables:
    """The tables, the named ones with only the rows that belong to these questions."""
    wanted = pa.array([getattr(question, column) for question in questions], pa.string())
    return tables | {
        name: tables[name].filter(pc.field(column).isin(wanted)) for name in names if name in tables
    }


def partner_texts(tables: Iterable[pa.Table]) -> Partners:
    columns = ("question_id", "question", "program")
    return {
        key: (question, program)
        for table in tables
        for key, question, program in zip(*(table[c].to_pylist() for c in columns), strict=True)
    }


def refused_row(row: Refusal | Pair, source: str, reason: str, partners: Partners) -> Refused:
    """With the partner's words, since a partner that is refused may be nowhere else."""
    ends = row.question_id, row.partner_id, source, reason, row.node, row.partner_node
    if row.partner_id not in partners:
        return Refused(*ends, row.argument, row.partner_argument)
    return Refused(*ends, row.argument, row.partner_argument, row.score, *partners[row.partner_id])


def apply_vetoes(tables: Tables, lines: list[Correction]) -> tuple[Tables, list[Correction]]:
    """The tables without the vetoed pairs, and the vetoes that name no pair."""
    questions, pairs = to_rows(Question, tables["questions"]), to_rows(Pair, tables["pairs"])
    written = {
        q.question_id: q for q in questions if q.origin not in (DROP_ORIGIN, PRACTICE_ORIGIN)
    }
    # Two sources may write one partner, each under an id of its own.
    same: dict[str, Hashable] = {
        key: (q.passage_id, q.question, q.program) for key, q in written.items()
    }
    identity = originals(questions) | same

    def ends(row: Correction | Pair) -> frozenset[Hashable]:
        return frozenset(map(identity.get, (row.question_id, row.partner_id)))

    vetoes = [line for line in lines if line.veto]
    unwanted = set(map(ends, vetoes))
    vetoed = [pair for pair in pairs if ends(pair) in unwanted]
    kept = [pair for pair in pairs if ends(pair) not in unwanted]
    idle = (
        set(written)
        .intersection(pair.partner_id for pair in vetoed)
        .difference(key for pair in kept for key in (pair.question_id, pair.partner_id))
    )
    partners = partner_texts([tables["questions"]])
    refused = [refused_row(pair, pair.source, VETOED, partners) for pair in vetoed]
    changed = {
        "pairs": to_table(Pair, kept),
        "refused": pa.concat_tables([tables["refused"], to_table(Refused, refused)]),
    }
    remaining = [question for question in questions if question.question_id not in idle]
    matched = set(map(ends, vetoed))
    tables = only_of(remaining, tables | changed, ("questions", "marks"))
    return tables, [line for line in vetoes if ends(line) not in matched]
