"""Each exact module against a slow enumeration, on small random inputs."""

import datetime
import itertools
import math
import operator
import random
from collections import defaultdict

import pytest
import torch

from model.core.mentions import Date
from model.encoding.codes import SCALE, code_date, date_code, number_code
from model.nmn.exact import sets, symbolic, timespans
from model.nmn.exact.symbolic import Outcomes
from model.nmn.execution.answers import best_value
from model.paper.modules import best_of_draws
from model.paper.readouts import count_by_bell
from model.tensors import NEVER

pytestmark = pytest.mark.parametrize("seed", range(5))
T = 4


def distribution(*shape):
    return torch.randn(1, *shape, dtype=torch.float64).mul(2).log_softmax(-1)


def outcomes(values, code):
    return Outcomes(distribution(len(values)), torch.tensor([[code(value) for value in values]]))


def joint(x, xs, y, ys):
    for (a, p), (b, q) in itertools.product(
        zip(xs, x.log_p[0].exp().tolist(), strict=True),
        zip(ys, y.log_p[0].exp().tolist(), strict=True),
    ):
        yield a, b, p * q


def probability(result, value):
    return result.log_probability(torch.tensor([number_code(value)])).exp().item()


@pytest.fixture
def rng(seed):
    torch.manual_seed(seed)
    return random.Random(seed)


@pytest.fixture
def numbers(rng):
    return sorted(rng.choices([0, 0.1, 0.2, 0.3, 7, 100], k=5))


@pytest.fixture
def dates(rng):
    return [Date(*map(rng.choice, ([-1, 1700, 1712], [-1, 1, 12], [-1, 31]))) for _ in range(6)]


def test_transport(rng):
    attention, alignment = distribution(T), distribution(T, 3)
    expected = [
        sum(math.exp(attention[0, i] + alignment[0, i, j]) for i in range(T)) for j in range(3)
    ]
    assert symbolic.transport(attention, alignment)[0].exp().tolist() == pytest.approx(expected)


@pytest.mark.parametrize("pick", [max, min])
def test_extreme_is_the_best_of_ten_draws(rng, pick):
    attention, alignment = distribution(T), distribution(T, 3)
    both = (attention[0, :, None] + alignment[0]).exp()  # [T, 3]
    mass, chance = both.sum(0).tolist(), [0.0] * 3
    for draws in itertools.product(range(3), repeat=10):
        chance[pick(draws)] += math.prod(mass[j] for j in draws)
    expected = [sum(chance[j] * both[i, j].item() / mass[j] for j in range(3)) for i in range(T)]
    with_padding = torch.nn.functional.pad(alignment, (0, 2), value=NEVER)
    result = best_of_draws(attention, with_padding, largest=pick is max)
    assert result[0].exp().tolist() == pytest.approx(expected)


@pytest.mark.parametrize("smaller", [True, False])
@pytest.mark.parametrize("kind", ["numbers", "dates"])
def test_comparisons(request, rng, kind, smaller):
    values, code = request.getfixturevalue(kind), {"numbers": number_code, "dates": date_code}[kind]
    x, y, first, second = (
        outcomes(values, code),
        outcomes(values, code),
        distribution(T),
        distribution(T),
    )
    expected = sum(
        p * (first if (a < b) == smaller else second).exp()
        for a, b, p in joint(x, values, y, values)
        if a != b
    )
    chosen = symbolic.mix(first, second, symbolic.winners(x, y, smaller))
    torch.testing.assert_close(chosen.exp(), expected)


@pytest.mark.parametrize("sign", [1, -1])
def test_sums_and_differences(numbers, sign):
    x, y = outcomes([0, 100], number_code), outcomes(numbers, number_code)
    for (left, lefts), (right, rights) in itertools.product(
        [(x, [0, 100]), (y, numbers)], repeat=2
    ):
        expected = defaultdict(float)
        for a, b, p in joint(left, lefts, right, rights):
            expected[round(a + sign * b, 5)] += p
        result = symbolic.combine(left, right, sign)
        assert {value: probability(result, value) for value in expected} == pytest.approx(expected)
        peak = max(p for value, p in expected.items() if value)
        answer = best_value(result.log_p[0], result.codes[0], zero_needs=1) / SCALE
        assert expected[answer] == pytest.approx(peak)


def coded(whole):
    return Outcomes(whole.log_p, whole.codes * SCALE)


def test_year_difference(dates):
    x, y = outcomes(dates, date_code), outcomes(dates, date_code)
    expected = dict.fromkeys([-12, 0, 12, 1701], 0.0)
    for a, b, p in joint(x, dates, y, dates):
        if a.year >= b.year > 0:
            expected[a.year - b.year] += p
    result = coded(symbolic.year_difference(x, y))
    assert {years: probability(result, years) for years in expected} == pytest.approx(expected)
    assert [code_date(date_code(date)) for date in dates] == dates


def test_count_is_a_bell_that_keeps_its_gradient_far_from_the_answer(rng):
    mean = torch.tensor([rng.uniform(0, 3)], dtype=torch.float64, requires_grad=True)
    result = count_by_bell(mean, spread=0.08, largest=9)
    weights = [math.exp(-((k - mean.item()) ** 2) / 0.08) for k in range(10)]
    assert result.log_p[0].exp().tolist() == pytest.approx([w / sum(weights) for w in weights])
    result.log_probability(torch.tensor([9])).backward()
    assert mean.grad > 1


def subsets(present):
    """Every subset's indices, with its probability."""
    chances = present[0].exp().tolist()
    for taken in itertools.product((False, True), repeat=len(chances)):
        chance = math.prod(p if t else 1 - p for p, t in zip(chances, taken, strict=True))
        yield [at for at, t in enumerate(taken) if t], chance


@pytest.mark.parametrize("from_end", [False, True])
@pytest.mark.parametrize("rank", [1, 2])
def test_rank_in_a_random_set(rng, rank, from_end):
    present, expected = torch.rand(1, 6, dtype=torch.float64).mul(0.99).log(), [0.0] * 6
    for members, chance in subsets(present):
        if len(members) >= rank:
            expected[members[-rank if from_end else rank - 1]] += chance
    found = present + sets.log_rank(present, rank, from_end)
    assert found[0].exp().tolist() == pytest.approx(expected)


def test_total_of_a_random_set(numbers):
    present, expected = torch.rand(1, 5, dtype=torch.float64).mul(0.99).log(), defaultdict(float)
    for members, chance in subsets(present):
        expected[round(sum(numbers[at] for at in members), 5)] += chance
    total = sets.total(present, torch.tensor([list(map(number_code, numbers))]))
    assert {value: probability(total, value) for value in expected} == pytest.approx(expected)


def test_a_total_has_every_likely_member_however_many(rng):
    chances = [rng.choice([0.01, 0.6, 0.99]) for _ in range(60)]
    values = [rng.randrange(1, 99) for _ in chances]
    total = sets.total(torch.tensor([chances]).log(), torch.tensor([values]))
    expected = sum(value for value, chance in zip(values, chances, strict=True) if chance > 0.5)
    assert total.codes[0, total.log_p.argmax()] == expected


@pytest.mark.parametrize("name", ["gt", "ge", "lt", "le"])
def test_numeric_condition(numbers, name):
    bounds = [0.2, 7, 50]
    bound, holds = outcomes(bounds, number_code), getattr(operator, name)
    chances = bound.log_p[0].exp().tolist()
    expected = [sum(p * holds(n, b) for b, p in zip(bounds, chances, strict=True)) for n in numbers]
    codes = torch.tensor([list(map(number_code, numbers))])
    found = sets.log_holds(codes, getattr(torch, name), bound)
    assert found[0].exp().tolist() == pytest.approx(expected)


def test_a_nested_sum_keeps_its_likeliest_outcomes(rng):
    values = list(range(10))
    x, y = outcomes(values, number_code), outcomes(values, number_code)
    expected = sorted((p for _, _, p in joint(x, values, y, values)), reverse=True)
    kept = symbolic.likeliest(symbolic.combine(x, y, 1))
    assert kept.log_p[0].exp().tolist() == pytest.approx(expected[: symbolic.MOST_OUTCOMES])


def test_days_and_months_follow_the_calendar(rng):
    days = [datetime.date(1896, 1, 1) + datetime.timedelta(rng.randrange(4000)) for _ in range(6)]
    dates = [Date(day.year, day.month, day.day) for day in days]
    x, y = outcomes(dates, date_code), outcomes(dates, date_code)
    for unit, gap in {
        "days": lambda a, b: (a - b).days,
        "months": lambda a, b: 12 * (a.year - b.year) + a.month - b.month,
    }.items():
        expected = defaultdict(float)
        for a, b, p in joint(x, days, y, days):
            expected[gap(a, b)] += p * (gap(a, b) >= 0)
        result = coded(timespans.difference(x, y, unit))
        assert {value: probability(result, value) for value in expected} == pytest.approx(expected)


def test_dates_without_a_year_are_within_one(rng):
    x, y = outcomes([Date(-1, 1, 2)], date_code), outcomes([Date(1700, 12, 30)], date_code)
    assert probability(coded(timespans.difference(x, y, "days")), 3) == 1
    assert probability(coded(timespans.difference(x, y, "months")), 1) == 1
    vague = outcomes([Date(1700)], date_code)
    assert timespans.difference(x, vague, "months").log_p.item() == NEVER


@pytest.mark.parametrize("largest", [True, False])
def test_a_sets_extreme_member_is_the_one_that_alone_has_the_extreme_value(seed, largest):
    present, alignment = (0.9 * torch.rand(1, T, dtype=torch.float64)).log(), distribution(T, 3)
    # Each element is absent, or present with one of the three values.
    chances = [
        {None: 1 - p} | {value: p * a for value, a in enumerate(row)}
        for p, row in zip(present[0].exp().tolist(), alignment[0].exp().tolist(), strict=True)
    ]
    expected = [0.0] * T
    for values in itertools.product(*chances):
        extreme = (max if largest else min)((v for v in values if v is not None), default=-1)
        if values.count(extreme) == 1:
            expected[values.index(extreme)] += math.prod(map(dict.get, chances, values))
    found = sets.extreme(present, alignment, largest)[0].exp().tolist()
    assert found == pytest.approx(expected, rel=0.01)
    # `project` may pile several members onto one wordpiece.
    assert sets.extreme(present + 3, alignment, largest).isfinite().all()
