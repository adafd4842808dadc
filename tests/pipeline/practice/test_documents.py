"""Every written program is run on the places that its question marks, and must give its answer."""

import operator
import re
from collections import Counter
from datetime import date

import pytest

from model.core.language import Type, parse
from model.core.mentions import find_dates, find_numbers, find_quantities, parse_date
from model.core.mentions.quantities import parse_quantity
from model.core.mentions.scores import find_scores
from model.core.tables import Passage
from model.core.text import occurrences, words
from pipeline.practice.documents import FOLDER, draw_documents, read_documents
from pipeline.practice.lookups import draw_lookups
from pipeline.sources.squad import SquadQuestion

ARITHMETIC = {
    "num-add": operator.add,
    "num-sum": operator.add,
    "num-diff": operator.sub,
    "num-ratio": operator.truediv,
    "percent-of": lambda part, whole: 100 * part / whole,
    "percent-rise": lambda new, old: 100 * (new - old) / old,
    "percent-fall": lambda new, old: 100 * (old - new) / old,
}


class Marked:
    def __init__(self, document, program, at):
        self.text = document.text
        finds = [node for _, node in program.finds()]
        assert len(at) == len(finds), "`at` needs a list for each find"
        for quotation in (quotation for each in at for quotation in each):
            assert self.text.count(re.sub("[{}]", "", quotation)) == 1, f"not once: {quotation}"
        self.sets = {id(n): sorted(map(document.place, q)) for n, q in zip(finds, at, strict=True)}

    def within(self, find, span):
        found = [m for m in find(self.text) if m.start < span[1] and span[0] < m.end]
        assert found, f"{find.__name__} reads nothing at '{self.text[slice(*span)]}'"
        return found

    def number(self, span):
        return self.within(find_quantities, span)[0].value

    def date(self, span):
        return self.within(find_dates, span)[0].value

    def run(self, node):
        inputs = [self.run(child) for child in node.children]
        x, y = [*inputs, None, None][:2]
        match node.module.split("-"):
            case ["find"]:
                return self.sets[id(node)]
            case _ if node.module in ARITHMETIC:
                return ARITHMETIC[node.module](x, y)
            case ["find", "num"]:
                return self.number(one(x))
            case ["find", "date"]:
                return self.date(one(x))
            case ["question", "num"]:
                return one(find_numbers(node.argument)).value
            case ["implicit", "num"]:
                return 100
            case ["count"]:
                return len(x)
            case ["sum" | "mean" as how, "num"]:
                return sum(map(self.number, x)) / (len(x) if how == "mean" else 1)
            case ["find", *second, "max" | "min" as end, "num"]:
                return [sorted(x, key=self.number, reverse=end == "max")[len(second)]]
            case ["find", "first" | "second" | "last" as place]:
                return [x[{"first": 0, "second": 1, "last": -1}[place]]]
            case ["filter", "num", relation]:
                return [span for span in x if getattr(operator, relation)(self.number(span), y)]
            case ["filter", end, "num"]:
                return sorted(x, key=self.number, reverse=end == "top")[: int(y)]
            case [kind, "compare", relation]:
                value = {"num": self.number, "date": self.date}.get(kind)
                a, b = (value(one(side)) if value else len(side) for side in inputs)
                assert a != b, "a tie"
                return x if getattr(operator, relation)(a, b) else y
            case [unit, "diff", *single]:
                earlier, later = (x[0], x[-1]) if single else (one(y), one(x))
                dates = self.date(earlier), self.within(find_dates, later)[-1].value
                return elapsed(*dates, unit)
            case ["score", part]:
                return getattr(self.within(find_scores, one(x))[0], part)
            case ["spans" | "project"] | ["count", "num"]:
                return x
        raise AssertionError(f"{node.module} cannot be checked")


def one(things):
    assert len(things) == 1, "this step needs one place"
    return things[0]


def elapsed(start, end, unit):
    if -1 in (start.year, end.year) and unit != "time":
        start = start._replace(year=2001)
        end = end._replace(year=2001 + (end[1:] < start[1:]))
    if unit == "day":
        return (date(*end) - date(*start)).days
    years = end.year - start.year
    return years if unit == "time" else 12 * years + end.month - start.month


def check(document, asked):
    if not asked.program:
        assert not asked.answer and not asked.at, "no program, so no answer"
        return
    program, said = parse(asked.program), {word.text for word in words(asked.ask)}
    for node in program.post_order():
        assert {word.text for word in words(node.argument)} <= said, f"not asked: {node.argument}"
    marked = Marked(document, program, asked.at)
    if not asked.answer:
        assert not all(asked.at), "without an answer, some find has no place"
        return
    result = marked.run(program)
    if program.type is Type.DATE:
        assert parse_date(one(asked.answer)) == result, f"gives {result}"
    elif program.type is not Type.SPANS:
        gold = one(asked.answer)
        assert re.fullmatch(r"-?\d+(\.\d+)?( [a-z]+)?", gold), "a number is in plain digits"
        quantity, decimals = parse_quantity(gold), len(gold.split()[0].partition(".")[2])
        size = quantity.value / quantity.figure if quantity.scale else 1
        assert abs(result / size - quantity.figure) < 0.501 / 10**decimals, f"gives {result}"
        assert decimals or abs(result / size - quantity.figure) < 1e-6, f"gives {result}"
    elif "-compare-" in program.children[0].module:
        [winner] = (n for _, n in program.finds() if marked.sets[id(n)] is result)
        assert [winner.argument] == list(asked.answer), f"gives {winner.argument}"
    else:
        assert result, "gives nothing"
        for span in asked.answer:
            assert occurrences(span, words(document.text)), f"not in the text: {span}"
        if program.children[0].children[0].module != "find":
            # Each answer names a chosen thing, so it stands near that thing's place.
            near = " ".join(document.text[max(start - 160, 0) : end + 100] for start, end in result)
            assert len(result) == len(asked.answer), f"chooses {len(result)}"
            assert all(occurrences(span, words(near)) for span in asked.answer), f"gives {near}"


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.toml")), ids=lambda file: file.stem)
def test_each_program_gives_its_answer(file):
    faults = []
    for document in read_documents(file):
        assert max(Counter(asked.ask for asked in document.questions).values()) == 1
        for asked in document.questions:
            try:
                check(document, asked)
            except Exception as error:
                faults.append(f"{asked.ask} {str(error).splitlines()[0]}")
    assert not faults, "\n".join(faults)


def test_the_held_out_documents_are_never_trained_on():
    passages, questions, marks = draw_documents(7, 32, seed=0)
    held_out = {d.text for file in FOLDER.glob("held_out*") for d in read_documents(file)}
    texts = {passage.passage_id: passage.passage for passage in passages}
    assert len(texts) == 7 + len(held_out)
    assert all((q.split == "train") != (texts[q.passage_id] in held_out) for q in questions)
    assert {q.program for q in questions if q.unanswerable} > {"no-program"}
    assert {mark.node for mark in marks} >= {0, 2}
    assert draw_documents(0, 32, seed=0) == ([], [], [])


def test_a_look_up_is_a_figure_only_where_it_asks_how_many():
    text = "Ada had 12 kites in 1850."
    squad = [
        SquadQuestion(text, "How many kites had Ada?", (8, 10)),
        SquadQuestion(text, "Ada had kites in what year?", (20, 24)),
    ]
    _, questions = draw_lookups(squad, 5, 32, seed=0)
    assert sorted((q.program, q.answer.strings) for q in questions) == [
        ("find-num(find[kites had Ada])", ("12",)),
        ("spans(project[what](find[Ada had kites in year]))", ("1850",)),
    ]


def test_a_neighbours_question_is_unanswerable_unless_its_answer_is_there():
    squad = [
        SquadQuestion("Ada flew kites.", "What did Ada fly?", (9, 14)),
        SquadQuestion("Bo sold kites.", "Who sold kites?", (0, 2)),
    ]
    passages, questions = draw_lookups(squad, 5, 32, seed=0)
    [stray] = (question for question in questions if question.unanswerable)
    assert (stray.question, stray.answer.strings) == ("Who sold kites?", ())
    assert Passage(stray.passage_id, "Ada flew kites.") in passages
