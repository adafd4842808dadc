import csv
import io
import re

import pytest
from helpers import blocks, built

from model.core.errors import InputError
from model.core.input.drop import with_program
from model.core.language import parse
from model.core.tables import Question
from pipeline.english.reading import by_kind
from pipeline.english.table import kinds
from pipeline.programs.wordings import apply_wordings, read_wordings
from pipeline.sources.datafile import DataFile

[DOCUMENTED] = blocks("docs/how-to/questions.md", "csv")


@pytest.fixture
def read(tmp_path):
    def wordings(text):
        (tmp_path / "mine.csv").write_text(text)
        return read_wordings(DataFile(tmp_path / "mine.csv"))

    return wordings


@pytest.mark.parametrize(
    ("question", "arguments"),
    [
        ("Tot up the cats and the dogs.", ["cats", "dogs"]),
        ("  tot UP the Cats  and the dogs and the rats ?", ["Cats", "dogs and the rats"]),
        (r"Tot up the a]) \1 and the {a}", [r"a]) \1", "{a}"]),
        ("Give me a head count of the kites", ["kites"]),
        ("Please tot up the cats and the dogs.", None),
        ("Tot up the cats.", None),
    ],
)
def test_slots_take_the_questions_own_words(read, question, arguments):
    [worded], _ = apply_wordings([Question("q", "p", question)], read(DOCUMENTED))
    found = worded.program and [node.argument for _, node in parse(worded.program).finds()]
    assert found == arguments


def test_the_first_row_wins_over_our_rules_but_not_over_a_given_program(read):
    wordings = read(
        "wording;program\nHow many {x} won?;none\nHow many {x}?;find-num(find[{x}])\nWhy {x}?;none"
    )
    ours = Question("q", "p", "How many men?", program="count(find)", program_rule="number")
    asked = [ours, with_program(ours, "count(find)"), with_program(ours, "none")]
    worded, taken = apply_wordings([*asked, Question("r", "p", "How many men won?")], wordings)
    assert [q.program for q in worded] == ["find-num(find[men])", "count(find)", None, None]
    assert taken == {"row 2": 1, "row 3": 1}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Count {a}.,", "has no 'program'"),
        (",count(find)", "wording"),
        ("Count {a}.,count(find[{b}])", "lacks the program's slot {b}"),
        ("Count {a.,count(find)", "a brace belongs to no slot"),
        ("Count {a}.,count(find[{a])", "a brace belongs to no slot"),
        ("Count {a} of {a}.,count(find[{a}])", "a slot twice"),
        ("Count {a} {b}.,count(find[{a}])", "a word between them"),
        ("Count {a}s.,count(find[{a}])", "a slot stands for whole words"),
        ("Count {@comparitive} {a}.,count(find[{a}])", "did you mean 'comparative'"),
        ("{a} or {b},spans(choose[size|{a}|{b}])", "compares by num, date or count"),
        ("Count {a}.,count(things[{a}|{a}|{a}|{a}])", "things: too many"),
        ("Count {a}.,count(amount[{a}])", "count takes (Attention)"),
        ("Count {a}.,cuont(find[{a}])", "did you mean 'count'"),
        ("Count {a}.,count(find[kites])", "has none of these"),
    ],
)
def test_a_bad_row_is_refused_by_its_number(read, row, cause):
    with pytest.raises(InputError, match=rf"mine\.csv: row 4: .*{re.escape(cause)}"):
        read(f"{DOCUMENTED}{row}\n")


def test_a_user_can_copy_any_row_of_ours(read):
    for kind in filter(lambda kind: kind.program, kinds()):
        rows = [("wording", "program"), *((wording, kind.program) for wording in kind.says)]
        csv.writer(file := io.StringIO()).writerows(rows)
        question = kind.example[0]
        programs = [wording.program_for(question) for wording in read(file.getvalue())]
        assert (
            str(by_kind(question, "" if kind in kinds("kinds") else "A touchdown.")[1]) in programs
        ), question


def test_a_miss_on_many_slots_ends(read):
    [wording] = read("wording,program\n" + " x ".join(f"{{s{n}}}" for n in range(20)) + " y,none")
    assert wording.program_for("x " * 400) is None


def test_a_build_says_what_each_row_took_and_notices_an_edit(project):
    path, flags = project.path / "mine.csv", "--sources template --Programs-wordings mine.csv"
    path.write_text(f"{DOCUMENTED}How many {{x}}?,count(find[{{x}}])\n")
    printed = project.build(*flags.split()).stdout
    taken = sum(question.program_rule == "given" for question in project.version().questions())
    assert taken and re.search(rf"row 4 +How many {{x}}\? +{taken}\n", printed)
    assert re.search(r"row 2 +Tot up.* 0\n", printed)
    path.write_text(DOCUMENTED)
    assert "Programs" in built(project.build(*flags.split()))
