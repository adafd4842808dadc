"""A sum's answer is found without listing every way to make it."""

import random
from functools import reduce
from itertools import combinations

import pytest

from model.core.language import MODULES, Signature, Type, call, find, parse
from model.core.tables import Answer, Question
from pipeline.programs import support
from pipeline.programs.support import Support, check_answers

NUMBERS = [1000 + at**4 for at in range(40)]
MEMBERS = parse("sum-num(find)")


def passage_of(numbers):
    return " and ".join(f"{number:,} people" for number in numbers)


def sum_of(operands, from_the_left=True):
    def add(x, y, module="num-sum"):
        return call(module, *((x, y) if from_the_left else (y, x)))

    number = call("find-num", find("people"))
    return add(reduce(add, [number] * (operands - 1)), number, "num-add")


@pytest.mark.parametrize("from_the_left", [True, False])
def test_a_four_way_sum_takes_quadratic_work(monkeypatch, from_the_left):
    monkeypatch.setattr(support, "MOST_ADDITIONS", len(NUMBERS) ** 2)
    passage, program = Support(passage_of(NUMBERS)), sum_of(4, from_the_left)
    assert passage.holds(program, Answer(number=str(sum(NUMBERS[5:25:5]))))
    assert not passage.holds(program, Answer(number="9999999.5"))


def test_a_set_of_any_size_is_summed():
    tens = Support(passage_of([10] * 60))
    sums = [total for total in range(0, 700, 5) if tens.holds(MEMBERS, Answer(str(total)))]
    assert sums == list(range(0, 601, 10))


def test_subset_sums_agree_with_listing_them():
    rng = random.Random(0)
    for _ in range(50):
        numbers = [rng.randint(-9, 20) for _ in range(rng.randint(0, 7))]
        listed = {sum(some) for size in range(8) for some in combinations(numbers, size)}
        assert {n for n in range(-70, 150) if support._is_subset_sum(numbers, n)} == listed


def test_small_fractions_are_not_rounded_away():
    rates = Support("The rates were 0.000004, 0.1 and 0.2.")
    assert rates.holds(sum_of(2), Answer("0.3")) and rates.holds(sum_of(2), Answer("0.100004"))
    assert not rates.holds(parse("find-num(find)"), Answer("0.000003"))


def test_what_cannot_be_checked_is_not_called_unanswerable(monkeypatch):
    monkeypatch.setitem(MODULES, "double", Signature((Type.ATTENTION,), Type.NUMBER))
    monkeypatch.setitem(MODULES, "others", Signature((Type.ATTENTION,), Type.ATTENTION))
    numbers = random.Random(0).sample(range(10**6, 10**9), 500)
    programs = ["double(find)", sum_of(5), MEMBERS, "find-num(others(find))", "count(find)"]
    total = Answer(str(sum(numbers[:5])))
    asked = [Question("q", "p", "How many?", program=str(p), answer=total) for p in programs]
    verdicts = check_answers({"p": passage_of(numbers)}, asked)
    assert verdicts == [(question, False) for question in asked[-2:]]
