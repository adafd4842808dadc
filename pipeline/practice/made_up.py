"""Short made-up reports on everyday subjects, with plain questions about them.

DROP keeps only questions that a reader got wrong, so it teaches little about easy ones.
"""

import random
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from model.core.tables import Answer, AnswerDate
from model.core.text import Span
from pipeline.practice import made_up_words as words
from pipeline.practice.figures import number_answer, rounded
from pipeline.practice.made_up_words import Operation


class Asked(NamedTuple):
    question: str
    program: str
    answer: Answer
    members: tuple[Span, ...] = ()  # what its `find` should mark, where that is several figures


Part = tuple[str, list[Asked]]  # some sentences, and the questions about them


def make_up_report(rng: random.Random, most: int) -> Part:
    """Its parts share their names but not their subjects, so each distracts from the others."""
    names = rng.sample(words.NAMES, 6)
    tallies, series = rng.sample(words.TALLIES, 2), rng.sample(words.SERIES, 2)
    parts = [_tally(rng, names, *subject) for subject in tallies]
    parts += [_series(rng, *subject) for subject in series]
    others = [things for things in words.BELONGINGS if all(things != own for own, *_ in tallies)]
    parts += [_timeline(rng, names[0]), _profile(rng, names[0], others)]
    aside = rng.choice(words.ASIDES).format(name=names[-1], n=rng.randint(2, 90))
    text, questions = "", []
    for sentences, own in rng.sample([*parts, (aside, [])], rng.randint(2, 4)):
        for asked in own:
            members = tuple((len(text) + start, len(text) + end) for start, end in asked.members)
            questions.append(asked._replace(members=members))
        text += f"{_capital(sentences)} "
    return text.strip(), rng.sample(questions, min(most, len(questions)))


def _tally(
    rng: random.Random, names: list[str], things: str, verbs: str, kind: str, top: int
) -> Part:
    """How many of some thing each of three or four names has."""
    names = rng.sample(names[:5], rng.choice((3, 3, 4)))
    values = rng.sample(range(max(2, top // 40), top), len(names))
    figures, (do, did) = [f"{value:,}" for value in values], rng.choice(verbs.split()).split("/")

    def told(clauses: tuple[str, ...], at: int) -> str:
        return rng.choice(clauses).format(name=names[at], n=figures[at], things=things, did=did)

    text = told(words.FIRST_CLAUSES, 0) + told(words.NEXT_CLAUSES, 1)
    for at in range(2, len(names)):
        text += told(words.LAST_CLAUSES if at == 2 else words.NEW_SENTENCES, at)
    spans = tuple(match.span() for match in re.finditer(r"\d+(?:,\d+)*", text))
    owner, questions = dict(zip(values, names, strict=True)), []
    for operation in _draw(rng, words.TALLY_QUESTIONS, 24):
        x, y, z = rng.sample(values, 3)
        x, y = sorted((x, y), reverse=True) if operation.ordered else (x, y)
        bound = rng.randint(min(values), max(values) - 1)
        results = {
            "figure": x,
            "sum": x + y,
            "sum of three": x + y + z,
            "gap": x - y,
            "ratio": rounded(Decimal(x) / y, 2),
            "mean": rounded(Decimal(sum(values)) / len(values), 2),
            "largest": max(values),
            "smallest": min(values),
            "above": sum(value > bound for value in values),
            "from": sum(value >= bound for value in values),
            "to": sum(value <= bound for value in values),
            "name": owner[x],
            "greater": owner[max(x, y)],
            "lesser": owner[min(x, y)],
            "leader": owner[max(values)],
            "last": owner[min(values)],
        }
        slots = {"a": owner[x], "b": owner[y], "c": owner[z], "n": f"{x:,}", "bound": f"{bound:,}"}
        slots |= {"things": things, "kind": kind, "do": do, "did": did}
        slots["who"] = rng.choice(("Who", f"Which {kind}"))
        asked = _ask(rng, operation, slots, results[operation.result])
        questions.append(asked._replace(members=spans if operation.on_all else ()))
    return f"{text}.", questions


def _profile(rng: random.Random, name: str, belongings: list[str]) -> Part:
    """How many of each of four things one name has."""
    first = rng.randrange(len(belongings) - 5)
    things = rng.sample(belongings[first : first + 6], 4)  # neighbours are alike
    values = rng.sample(range(2, rng.choice((60, 900, 40_000))), 4)
    told = (f"{value:,} {each}" for value, each in zip(values, things, strict=True))
    text, questions = rng.choice(words.PROFILES).format(*told, name=name), []
    for operation in _draw(rng, words.PROFILE_QUESTIONS, 14):
        (x, a), (y, b) = rng.sample([*zip(values, things, strict=True)], 2)
        if operation.ordered and x < y:
            x, a, y, b = y, b, x, a
        results = {"figure": x, "sum": x + y, "gap": x - y, "greater": a if x > y else b}
        slots = {"a": a, "b": b, "name": name}
        questions.append(_ask(rng, operation, slots, results[operation.result]))
    return text, questions


def _series(rng: random.Random, quantity: str, unit: str, top: int) -> Part:
    """One quantity in two or three years."""
    first = rng.randint(1950, 2022)
    years = [first, first + rng.choice((1, 1, 1, 5))]
    values = rng.sample(range(top // 3, top), 3)
    figures = [unit.format(f"{value:,}") for value in values]
    verbs, way = (words.RISES, "up") if values[1] > values[0] else (words.FALLS, "down")
    did = rng.choice(verbs)[1]
    text = rng.choice(words.CHANGES).format(*figures, *years, quantity=quantity, did=did, way=way)
    years.append(years[1] + rng.randint(1, 3))
    if stated_thrice := rng.random() < 0.5:
        text += rng.choice(words.THIRD_YEARS).format(n=figures[2], year=years[2], quantity=quantity)
    questions = []
    operations = words.SERIES_QUESTIONS + words.WITHOUT_YEARS * (not stated_thrice)
    for operation in _draw(rng, operations, 14):
        old, new = sorted(rng.sample(range(2 + stated_thrice), 2))
        rose = values[new] > values[old]
        high, low = (new, old) if rose else (old, new)
        gap = values[high] - values[low]
        results = {
            "old": values[old],
            "new": values[new],
            "gap": gap,
            "sum": values[old] + values[new],
            "percent": rounded(Decimal(100 * gap) / values[old], 1),
            "greater": str(years[high]),
        }
        verb, _, noun = rng.choice(words.RISES if rose else words.FALLS)
        places = {"old": old, "new": new, "high": high, "low": low}
        slots = {slot: str(years[at]) for slot, at in places.items()}
        slots |= {
            "quantity": quantity,
            "verb": verb,
            "noun": noun,
            "way": "rise" if rose else "fall",
        }
        if "%" not in unit or operation.result not in ("sum", "percent"):
            questions.append(_ask(rng, operation, slots, results[operation.result]))
    return text, questions


def _timeline(rng: random.Random, name: str) -> Part:
    """Four events in the life of a person, a firm or a building."""
    subject, life = rng.choice(words.LIVES)
    events = [life[at].split("/") for at in sorted(rng.sample(range(len(life)), 4))]
    first = rng.randint(1800, 1975)
    years = sorted(rng.sample(range(first, first + 48), 4))
    told = [part for (did, _), year in zip(events, years, strict=True) for part in (did, year)]
    text = rng.choice(words.TIMELINES).format(*told, name=name, it=subject, It=_capital(subject))
    questions = []
    for operation in _draw(rng, words.TIMELINE_QUESTIONS, 6):
        a, b = sorted(rng.sample(range(4), 2))
        asked = rng.choice((a, b))
        results = {"date": AnswerDate(year=str(years[asked])), "gap": years[b] - years[a]}
        slots = {"name": name, "it": subject, "do": events[asked][1]}
        slots |= {"did_a": events[a][0], "do_b": events[b][1]}
        questions.append(_ask(rng, operation, slots, results[operation.result]))
    return text, questions


def _draw(rng: random.Random, operations: Sequence[Operation], count: int) -> list[Operation]:
    return rng.choices(operations, [operation.weight for operation in operations], k=count)


def _ask(
    rng: random.Random, operation: Operation, slots: Mapping[str, object], result: object
) -> Asked:
    question = _capital(rng.choice(operation.wordings.split("|")).format(**slots))
    match result:
        case str():
            answer = Answer(spans=(result,))
        case AnswerDate():
            answer = Answer(date=result)
        case _:
            answer = number_answer(Decimal(str(result)))
    return Asked(question, operation.program.format(**slots), answer)


def _capital(text: str) -> str:
    return re.sub(r"(^|\. )([a-z])", lambda start: start[1] + start[2].upper(), text)
