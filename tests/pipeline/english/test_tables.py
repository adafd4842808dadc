"""Every row of every table, by its own example."""

import random

import pytest

from model.core.glossary import REJECT_REASONS, RULES
from model.core.tables import Question
from pipeline.english.ellipsis import completed
from pipeline.english.lexicon import table
from pipeline.english.reading import kind_of, read, reworded
from pipeline.english.saying import SECTIONS, row_for, say
from pipeline.english.table import EVERY_TABLE, fitting, kinds, placeholders, tables_for
from pipeline.english.wording import compiled, inside
from pipeline.pairs.templates.trees import TreeTemplates
from pipeline.practice import frames

ROOTS = {"amount": "find-num", "when": "find-date", "count": "count"}
REPORT = "Orr kicked a field goal, and the Otters won 21-17."
PHRASE_ROWS = [
    (name, row) for name in sorted({*SECTIONS.values()}) for row in table("phrases")[name]
]
PHRASE_ROWS += [("figure", row) for row in table("phrases")["aside"]]
PHRASE_ROWS += [(name, row) for name, rows in table("football")["phrases"].items() for row in rows]


@pytest.mark.parametrize("kind", kinds(), ids=lambda kind: kind.example[0])
def test_a_kind_reads_its_example_and_asks_for_its_operands(kind):
    question, *partners = kind.example
    passage = "" if kind in kinds("kinds") else REPORT
    tables = tables_for(question, passage)
    assert next(fitting(reworded(question), tables))[0] is kind
    assert kind.name in (RULES if kind.program else REJECT_REASONS)
    assert kind.refuses.keys() <= REJECT_REASONS.keys()
    if not kind.program:
        return
    program = read(question, tables).program
    slots = {name for wording in kind.says for name in compiled(wording).names}
    assert set(placeholders(kind.program + kind.partner)) <= slots | {"operand"}
    asked = Question("q", "p", question, program=str(program))
    written = TreeTemplates([asked], False, {"p": passage}).partners(asked)
    assert [p.question for p in written if p.kind in ("amount", "tally", "when")] == partners


FRAMES = {frame: kind.name for kind in kinds() for frame in kind.asks}
SLOTS = {"a": "carts", "b": "wagons", "player": "Orr", "team": "the Otters", "yards": "30"}
SLOTS |= {"noun": "field goal", "nouns": "field goals", "verb": "kick", "past": "kicked"}
SLOTS |= {"owner": "Orr's", "same_owner": "his", "rank": "first", "when": "last", "made": "made"}


@pytest.mark.parametrize(("frame", "kind"), FRAMES.items())
def test_a_kind_reads_back_the_practice_that_it_says(frame, kind):
    rng, slots = random.Random(0), SLOTS | {"period": "in the first half"}
    assert {kind_of(frames.say(frame, rng, **slots), REPORT) for _ in range(30)} == {kind}


@pytest.mark.parametrize(("section", "row"), PHRASE_ROWS, ids=lambda row: str(row)[-60:])
def test_a_phrase_gets_its_questions_and_they_read_back(section, row):
    phrase, *questions = row["example"]
    assert row_for(section, phrase, EVERY_TABLE)[0] == row
    asks = (ask for ask in SECTIONS if SECTIONS[ask] == section)
    said = (say(ask, phrase, EVERY_TABLE, ROOTS.get(ask, ""), rank="longest") for ask in asks)
    assert [one.question for one in said if one] == questions


@pytest.mark.parametrize(
    ("ask", "phrase", "program"),
    [
        ("amount", "votes Silva", "find-num(find[votes did Silva])"),  # the table leaves it open
        ("amount", "the median age in Ulm", "find-num(find[median age in Ulm])"),
        ("amount", "the shortest field goal", "find-num(find-min-num(find[field goal]))"),
        ("hub", "threw touchdown pass", "spans(project[Who](find[threw touchdown passes]))"),
        ("amount", "percent of people were not Irish", None),  # it is read as a difference
        ("amount", "Danish and Dutch ships", None),  # as a sum
        ("amount", "years did the war last", None),  # as a duration
    ],
)
def test_a_partner_has_the_program_that_the_table_reads_in_it(ask, phrase, program):
    said = say(ask, phrase, EVERY_TABLE, ROOTS.get(ask, ""))
    assert (said and str(said.program)) == program


@pytest.mark.parametrize(
    ("passage", "question"),
    [
        ("The index closed at 5,100.", "How many points did the index add in the third quarter?"),
        ("Biden had 51% to Trump's 47%.", "By how many points did Biden win?"),
        ("TD Bank has 1,100 branches.", "How many branches does TD Bank have?"),
        ("Of 30 students, 24 passed.", "How many students got a passing score?"),
        ("The Lakers won 101-99.", "How many points did the Lakers score in the first half?"),
        ("Six were hurt at touchdown.", "How many passengers were hurt in the touchdown?"),
        (
            "The interception killed 4.",
            "How many people died after the interception of the convoy?",
        ),
    ],
)
def test_other_text_is_not_read_as_football(passage, question):
    assert kind_of(question, passage) == "count_or_figure"


@pytest.mark.parametrize("row", table("rewordings")["rewording"], ids=lambda row: row["example"][0])
def test_a_rewording_gives_its_example(row):
    assert reworded(row["example"][0]).source == row["example"][1]


@pytest.mark.parametrize("row", table("parallels")["parallel"], ids=lambda row: row["example"][2])
def test_a_parallel_completes_its_example(row):
    whole, part, meant = row["example"]
    assert completed(whole, part) == meant


def test_every_class_of_words_compiles():
    names = table("words") | table("football")["words"] | table("scores")["words"]
    assert all(inside(f"@{name}") for name in names)
