"""Every row of every table, by its own example."""

import random

import pytest

from model.core.glossary import REJECT_REASONS, RULES
from model.core.tables import Question
from pipeline.english.ellipsis import completed
from pipeline.english.lexicon import table
from pipeline.english.reading import kind_of, read, reworded
from pipeline.english.saying import SECTIONS, row_for, say
from pipeline.english.table import fitting, kinds, placeholders
from pipeline.english.wording import compiled, inside
from pipeline.pairs.templates.trees import TreeTemplates
from pipeline.practice import frames

PHRASE_ROWS = [
    (name, row) for name in sorted({*SECTIONS.values()}) for row in table("phrases")[name]
]
PHRASE_ROWS += [("figure", row) for row in table("phrases")["aside"]]
PHRASE_ROWS += [(name, row) for name, rows in table("football")["phrases"].items() for row in rows]


@pytest.mark.parametrize("kind", kinds(), ids=lambda kind: kind.example[0])
def test_a_kind_reads_its_example_and_asks_for_its_operands(kind):
    question, *partners = kind.example
    assert next(fitting(reworded(question)))[0] is kind
    assert kind.name in (RULES if kind.program else REJECT_REASONS)
    assert kind.refuses.keys() <= REJECT_REASONS.keys()
    if not kind.program:
        return
    program = read(question).program
    slots = {name for wording in kind.says for name in compiled(wording).names}
    assert set(placeholders(kind.program + kind.partner)) <= slots | {"operand"}
    asked = Question("q", "p", question, program=str(program))
    written = TreeTemplates([asked], siblings=False).partners(asked)
    assert [p.question for p in written if p.kind in ("amount", "tally", "when")] == partners


FRAMES = {frame: kind.name for kind in kinds() for frame in kind.asks}
SLOTS = {"a": "carts", "b": "wagons", "player": "Orr", "team": "the Otters", "yards": "30"}
SLOTS |= {"noun": "field goal", "nouns": "field goals", "verb": "kick", "past": "kicked"}
SLOTS |= {"owner": "Orr's", "same_owner": "his", "rank": "first", "when": "last", "made": "made"}


@pytest.mark.parametrize(("frame", "kind"), FRAMES.items())
def test_a_kind_reads_back_the_practice_that_it_says(frame, kind):
    rng, slots = random.Random(0), SLOTS | {"period": "in the first half"}
    assert {kind_of(frames.say(frame, rng, **slots)) for _ in range(30)} == {kind}


@pytest.mark.parametrize(("section", "row"), PHRASE_ROWS, ids=lambda row: str(row)[-60:])
def test_a_phrase_gets_its_questions(section, row):
    phrase, *questions = row["example"]
    assert row_for(section, phrase)[0] == row
    said = {ask: say(ask, phrase, rank="longest") for ask in SECTIONS if SECTIONS[ask] == section}
    assert [one.question for one in said.values() if one] == questions


@pytest.mark.parametrize(
    ("ask", "phrase", "program"),
    [
        ("amount", "votes Silva", "find-num(find[votes did Silva])"),  # the table leaves it open
        ("amount", "cities", "count(find[cities])"),
        ("amount", "the shortest field goal", "find-num(find-min-num(find[field goal]))"),
        ("hub", "threw touchdown pass", "spans(project[Who](find[threw touchdown passes]))"),
        ("amount", "percent of people were not Irish", None),  # read as a difference
        ("amount", "Danish and Dutch ships", None),  # as a sum
    ],
)
def test_a_partner_has_the_program_that_the_table_reads_in_it(ask, phrase, program):
    said = say(ask, phrase)
    assert (said and str(said.program)) == program


@pytest.mark.parametrize("kind", kinds("kinds"), ids=lambda kind: kind.example[0])
def test_a_question_without_a_play_meets_no_row_of_football(kind):
    assert not {row for row, _ in fitting(reworded(kind.example[0]))} & {*kinds("football")}


@pytest.mark.parametrize("row", table("rewordings")["rewording"], ids=lambda row: row["example"][0])
def test_a_rewording_gives_its_example(row):
    assert reworded(row["example"][0]).source == row["example"][1]


@pytest.mark.parametrize("row", table("parallels")["parallel"], ids=lambda row: row["example"][2])
def test_a_parallel_completes_its_example(row):
    whole, part, meant = row["example"]
    assert completed(whole, part) == meant


def test_every_class_of_words_compiles():
    assert all(inside(f"@{name}") for name in table("words") | table("football")["words"])
