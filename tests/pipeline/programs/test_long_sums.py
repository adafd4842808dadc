"""A sum's answer is found without listing every way to make it."""

from functools import reduce

import pytest

from model.core.language import call, find
from model.core.tables import Answer
from pipeline.programs import support

NUMBERS = [1000 + at**4 for at in range(40)]


@pytest.mark.parametrize("from_the_left", [True, False])
def test_a_four_way_sum_takes_quadratic_work(monkeypatch, from_the_left):
    def add(x, y, module="num-sum"):
        return call(module, *((x, y) if from_the_left else (y, x)))

    number, sums = call("find-num", find("people")), []
    program = add(reduce(add, [number] * 3), number, "num-add")
    passage = support.Support(" and ".join(f"{n:,}" for n in NUMBERS))
    assert passage.holds(program, Answer(number=str(sum(NUMBERS[5:25:5]))))
    monkeypatch.setattr(support, "round", lambda *x: sums.append(x) or round(*x), raising=False)
    assert not passage.holds(program, Answer(number="9999999.5"))
    assert len(sums) < 4 * len(NUMBERS) ** 2
