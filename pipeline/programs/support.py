"""Whether some execution of a program on a passage gives the gold answer."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from functools import cache, cached_property, lru_cache
from itertools import combinations, islice, product

from model.core.language import Node, parse
from model.core.limits import LARGEST_COUNT
from model.core.mentions import UNKNOWN, Date, find_dates, find_numbers, find_quantities, parse_date
from model.core.mentions.asked import gold_sizes
from model.core.mentions.quantities import exact
from model.core.mentions.scores import TOUCHDOWN, find_plays, find_scores
from model.core.tables import TRAIN, Answer, Question
from model.core.text import occurrences, words

DAYS_IN_400_YEARS = 146_097
MOST_ADDITIONS = 1_000_000  # a search that needs more is given up, and says nothing
OVERALL = "all"
MOST_MEANS = 50_000
MOST_PLAYS = 20  # of one kind in a game
# What each module that divides does with its two numbers.
_QUOTIENTS = {
    "num-ratio": lambda x, y: x / y,
    "percent-of": lambda part, whole: 100 * part / whole,
    "percent-rise": lambda new, old: 100 * (new - old) / abs(old),
    "percent-fall": lambda new, old: 100 * (old - new) / abs(old),
}

Verdicts = list[tuple[Question, bool]]


class Unchecked(Exception):
    """The answer comes from a user's own module, or from a sum with too many outcomes to try."""


def check_answers(passages: dict[str, str], questions: Iterable[Question]) -> Verdicts:
    """Whether each question's program can give its answer, wherever that can be told."""
    support = cache(lambda passage_id: Support(passages[passage_id]))
    verdicts = []
    for question in questions:
        if question.program and question.answer.strings and not question.repeat_of:
            with suppress(Unchecked):
                holds = support(question.passage_id).holds(parse(question.program), question.answer)
                verdicts.append((question, holds))
    return verdicts


def answerable_shares(verdicts: Verdicts) -> dict[str, float]:
    """For each rule, the percentage of its training questions whose answer it can give."""
    outcomes = defaultdict(list)
    for question, holds in verdicts:
        for rule in (OVERALL, str(question.program_rule)) if question.split == TRAIN else ():
            outcomes[rule].append(holds)
    return {rule: round(100 * sum(found) / len(found), 1) for rule, found in outcomes.items()}


class Support:
    """What a passage's programs can give, if attention may fall anywhere."""

    def __init__(self, passage: str) -> None:
        self.passage = passage
        self.words = words(passage)
        quantities = find_quantities(passage)
        self.numbers, self.sizes = [number.value for number in quantities], gold_sizes(quantities)

    @cached_property
    def dates(self) -> frozenset[Date]:
        return frozenset(mention.value for mention in find_dates(self.passage))

    def holds(self, program: Node, answer: Answer) -> bool:
        if program.module == "spans":
            places = [self.words]
            if "-compare-" in program.children[0].module:  # answered in the question's words
                places += [words(node.argument) for _, node in program.finds()]
            return all(any(occurrences(s, place) for place in places) for s in answer.strings)
        if program.module == "find-date":
            return parse_date(" ".join(answer.strings)) in self.dates
        if answer.value is None:
            return False
        gold = exact(answer.value)
        if program.module in (*_QUOTIENTS, "mean-num"):
            sizes = self.sizes if program.module == "mean-num" else [Decimal(1)]
            return any(
                _rounds_to(q / size, gold) for q in self._quotients(program) for size in sizes
            )
        wanted = (_exact(float(gold * size)) for size in self.sizes)
        if program.module == "sum-num":
            return any(_is_subset_sum(list(map(_exact, self.numbers)), value) for value in wanted)
        addends = self._addends(program, 1)
        return any(_is_sum(addends, value) for value in wanted)

    def _quotients(self, node: Node) -> Iterable[Decimal]:
        if node.module == "mean-num":
            return _means(list(map(_exact, self.numbers)))
        x, y = (_sums(self._addends(child, 1)) for child in node.children)
        if len(x) * len(y) > MOST_ADDITIONS:
            raise Unchecked
        return (_QUOTIENTS[node.module](Decimal(a), Decimal(b)) for a, b in product(x, y) if b)

    def _addends(self, node: Node, sign: int) -> list[set[int]]:
        """The values that each term of a sum or difference can have."""
        if node.module not in ("num-add", "num-sum", "num-diff"):
            return [{sign * _exact(value) for value in self._values(node)}]
        x, y = node.children
        second = -sign if node.module == "num-diff" else sign
        return self._addends(x, sign) + self._addends(y, second)

    def _values(self, node: Node) -> Collection[float]:
        match node.module.removesuffix("-single"):
            case "find-num":
                return self.numbers
            case "implicit-num":
                return (0, 100)
            case "count" | "count-num":
                return range(LARGEST_COUNT + 1)
            case "score-margin":
                return [score.margin for score in find_scores(self.passage)]
            case "score-total":
                return [score.total for score in find_scores(self.passage)]
            case "sum-points":
                kinds = {int(play.value) for play in find_plays(self.passage)}
                counted = ({n * kind for n in range(MOST_PLAYS)} for kind in {*kinds, TOUCHDOWN})
                return _sums(counted) if kinds else ()
            case "question-num":
                return [mention.value for mention in find_numbers(node.argument)]
            case "time-diff" | "month-diff" | "day-diff":
                return _all_gaps(self.dates, unit=node.module.partition("-")[0])
        raise Unchecked


@lru_cache(maxsize=16)  # a passage's questions come together
def _all_gaps(dates: frozenset[Date], unit: str) -> set[int]:
    return {gap for later, earlier in product(dates, dates) for gap in _gaps(later, earlier, unit)}


def _gaps(later: Date, earlier: Date, unit: str) -> list[int]:
    """The difference, if the dates are exact enough. Without years, they are within one."""
    dated = UNKNOWN not in (later.year, earlier.year)
    years = later.astronomical_year - earlier.astronomical_year
    if unit == "time":
        return [years] * dated
    if unit == "month":
        gap = later.month - earlier.month
        known = UNKNOWN not in (later.month, earlier.month)
        return [12 * years + gap if dated else gap % 12] * known
    try:
        end, start = (_day_number(d if dated else d._replace(year=2001)) for d in (later, earlier))
    except ValueError:
        return []
    return [end - start if dated else (end - start) % 365]


def _day_number(day: Date) -> int:
    """`datetime` knows no year BC, but the calendar repeats every 400 years."""
    cycles, year = divmod(day.astronomical_year, 400)
    return cycles * DAYS_IN_400_YEARS + date(400 + year, day.month, day.day).toordinal()


def _exact(value: float) -> int:
    """In units of 1e-12, so that sums are not rounded."""
    return round(Decimal(f"{value:.15g}").scaleb(12))


def _rounds_to(quotient: Decimal, value: Decimal) -> bool:
    places = max(-int(value.as_tuple().exponent), 0)
    rounded = quotient.scaleb(places).to_integral(ROUND_HALF_UP).scaleb(-places)
    return rounded == value and bool(value or not quotient)


def _sums(addends: Iterable[set[int]]) -> set[int]:
    totals = {0}
    for addend in addends:
        if len(totals) * len(addend) > MOST_ADDITIONS:
            raise Unchecked
        totals = {total + number for total in totals for number in addend}
    return totals


def _means(numbers: list[int]) -> Iterator[Decimal]:
    """Of the smallest subsets first, which are the likeliest to be meant."""
    subsets = (part for size in range(len(numbers)) for part in combinations(numbers, size + 1))
    yield from (Decimal(sum(part)).scaleb(-12) / len(part) for part in islice(subsets, MOST_MEANS))
    if next(subsets, None):
        raise Unchecked


def _is_sum(addends: list[set[int]], value: int) -> bool:
    """Meets in the middle, since the sums of all the addends are too many to list."""
    halves = [{0}, {0}]
    for addend in sorted(addends, key=len, reverse=True):
        fewer, more = sorted(halves, key=len)
        halves = [_sums([fewer, addend]), more]
    return any(value - total in halves[1] for total in halves[0])


def _is_subset_sum(numbers: list[int], value: int) -> bool:
    """Keeps what would still be missing from the value, while the numbers left can make it up."""
    least, most = sum(n for n in numbers if n < 0), sum(n for n in numbers if n > 0)
    missing, additions = {value}, 0
    for number in sorted(numbers, key=abs, reverse=True):
        if 0 in missing:
            break
        if (additions := additions + len(missing)) > MOST_ADDITIONS:
            raise Unchecked
        least, most = least - min(number, 0), most - max(number, 0)
        missing |= {rest - number for rest in missing}
        missing = {rest for rest in missing if least <= rest <= most}
    return 0 in missing
