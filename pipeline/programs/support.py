"""Whether some execution of a program on a passage gives the gold answer."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cache, cached_property, lru_cache
from itertools import product

from model.core.language import Node, parse
from model.core.limits import LARGEST_COUNT
from model.core.mentions import UNKNOWN, Date, find_dates, find_numbers, parse_date
from model.core.tables import TRAIN, Answer, Question
from model.core.text import occurrences, words

DAYS_IN_400_YEARS = 146_097
MOST_ADDITIONS = 1_000_000  # a search that needs more is given up, and says nothing
OVERALL = "all"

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
        self.numbers = [mention.value for mention in find_numbers(passage)]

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
        if program.module == "sum-num":
            members = list(map(_exact, self.numbers))
            return answer.value is not None and _is_subset_sum(members, _exact(answer.value))
        addends = self._addends(program, 1)
        return answer.value is not None and _is_sum(addends, _exact(answer.value))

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


def _is_sum(addends: list[set[int]], value: int) -> bool:
    """Meets in the middle, since the sums of all the addends are too many to list."""
    halves = [{0}, {0}]
    for addend in sorted(addends, key=len, reverse=True):
        fewer, more = sorted(halves, key=len)
        if len(fewer) * len(addend) > MOST_ADDITIONS:
            raise Unchecked
        halves = [{total + number for total in fewer for number in addend}, more]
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
