"""Whether some execution of a program on a passage gives the gold answer."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import cache, cached_property
from itertools import product

from model.core.language import Node, Type, parse
from model.core.limits import LARGEST_COUNT
from model.core.mentions import UNKNOWN, Date, find_dates, find_numbers, parse_date
from model.core.tables import TRAIN, Answer, Question
from model.core.text import occurrences, words

MOST_ADDENDS = 8
DAYS_IN_400_YEARS = 146_097
OVERALL = "all"


def answerable_shares(passages: dict[str, str], questions: list[Question]) -> dict[str, float]:
    """For each rule, the percentage of its training questions whose answer it can give."""
    support = cache(lambda passage_id: Support(passages[passage_id]))
    outcomes = defaultdict(list)
    for q in questions:
        if q.split == TRAIN and q.program and q.answer.strings and not q.repeat_of:
            holds = support(q.passage_id).holds(parse(q.program), q.answer)
            for rule in (OVERALL, str(q.program_rule)):
                outcomes[rule].append(holds)
    return {rule: round(100 * sum(found) / len(found), 1) for rule, found in outcomes.items()}


class Support:
    """What a passage's programs can give, if attention may fall anywhere."""

    def __init__(self, passage: str) -> None:
        self.passage = passage
        self.words = words(passage)
        self.numbers = [mention.value for mention in find_numbers(passage)]
        self._listed: dict[Node, set[float]] = {}

    @cached_property
    def dates(self) -> set[Date]:
        return {mention.value for mention in find_dates(self.passage)}

    def holds(self, program: Node, answer: Answer) -> bool:
        if program.type is Type.SPANS:
            places = [self.words]
            if "-compare-" in program.children[0].module:  # answered in the question's words
                places += [words(node.argument) for _, node in program.finds()]
            return all(any(occurrences(s, place) for place in places) for s in answer.strings)
        if program.type is Type.DATE:
            return parse_date(" ".join(answer.strings)) in self.dates
        return answer.value is not None and self._gives(program, answer.value)

    def _gives(self, node: Node, value: float) -> bool:
        """Meets in the middle, since the sums of all the addends are too many to list."""
        if node.module == "sum-num":
            return _is_subset_sum(self.numbers, value)
        halves = [{0.0}, {0.0}]
        for addend in sorted(self._addends(node, 1), key=len, reverse=True):
            fewer, more = sorted(halves, key=len)
            halves = [{round(a + b, 5) for a, b in product(fewer, addend)}, more]
        return any(round(value - total, 5) in halves[1] for total in halves[0])

    def _addends(self, node: Node, sign: int) -> list[list[float]]:
        """The values that each term of a sum or difference can have."""
        if node.module not in ("num-add", "num-sum", "num-diff"):
            return [[sign * value for value in self._values(node)]]
        x, y = node.children
        second = -sign if node.module == "num-diff" else sign
        return self._addends(x, sign) + self._addends(y, second)

    def _values(self, node: Node) -> set[float]:
        if node not in self._listed:
            self._listed[node] = self._list(node)
        return self._listed[node]

    def _list(self, node: Node) -> set[float]:
        unit = node.module.partition("-diff")[0]
        if unit in ("time", "month", "day"):
            return {gap for a, b in product(self.dates, self.dates) for gap in _gaps(a, b, unit)}
        fixed: dict[str, Iterable[float]] = {
            "implicit-num": (0, 100),
            "count": range(LARGEST_COUNT + 1),
            "count-num": range(LARGEST_COUNT + 1),
            "question-num": [mention.value for mention in find_numbers(node.argument)],
        }
        return set(fixed.get(node.module, self.numbers))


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


def _is_subset_sum(numbers: list[float], value: float) -> bool:
    fewest = {0.0: 0}  # addends, by sum
    for number in sorted(numbers, key=lambda number: number >= 0):  # sums then only grow
        for total, addends in list(fewest.items()):
            reached = round(total + number, 5)
            if (number < 0 or reached <= value) and addends < fewest.get(
                reached, MOST_ADDENDS + 1
            ) - 1:
                fewest[reached] = addends + 1
        if value in fewest or len(fewest) > 100_000:
            break
    return value in fewest
