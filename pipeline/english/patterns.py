"""The parts that a wording is made of, and how each matches.

`advance` takes all the places where a part may start, and gives all those where it may then end.
So nothing backtracks, however many slots a wording has.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from pipeline.english.text import Text

Slots = dict[str, str]


def each(places: int) -> Iterator[int]:
    return (at for at in range(places.bit_length()) if places >> at & 1)


class Pattern:
    def advance(self, text: Text, starts: int) -> int:
        raise NotImplementedError

    def bind(self, text: Text, start: int, end: int) -> Slots:
        """What each slot holds, where the pattern is known to match from `start` to `end`."""
        return {}

    def spans(self, text: Text, start: int, end: int) -> bool:
        return bool(self.advance(text, 1 << start) >> end & 1)

    @property
    def parts(self) -> tuple["Pattern", ...]:
        return ()

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of its slots."""
        return tuple(name for part in self.parts for name in part.names)

    @cached_property
    def weight(self) -> int:
        """How many words it insists on."""
        return sum(part.weight for part in self.parts)

    @cached_property
    def is_open(self) -> bool:
        """Whether it can take any number of words. It then takes as few as it can."""
        return any(part.is_open for part in self.parts)


@dataclass
class Word(Pattern):
    keys: frozenset[str]  # it has any one of them
    weight = 1

    def advance(self, text: Text, starts: int) -> int:
        return (starts & text.having(self.keys)) << 1


class Gap(Pattern):
    is_open = True

    def __init__(self, fewest: int) -> None:
        self.fewest = fewest

    def advance(self, text: Text, starts: int) -> int:
        earliest = (starts & -starts) << self.fewest
        return text.everywhere & -earliest


@dataclass
class Repeat(Pattern):
    inner: Pattern
    is_open = True

    def advance(self, text: Text, starts: int) -> int:
        reached = starts
        while starts := self.inner.advance(text, starts) & ~reached:
            reached |= starts
        return reached


@dataclass
class Unless(Pattern):
    """Takes no words, and fails where `inner` comes next."""

    inner: Pattern

    def advance(self, text: Text, starts: int) -> int:
        if isinstance(self.inner, Word):
            return starts & ~text.having(self.inner.keys)
        if not self.inner.advance(text, starts):
            return starts
        return sum(1 << at for at in each(starts) if not self.inner.advance(text, 1 << at))


@dataclass
class After(Pattern):
    """Takes no words, and fails unless `inner` comes just before."""

    inner: Pattern

    def advance(self, text: Text, starts: int) -> int:
        return starts & self.inner.advance(text, text.everywhere)


@dataclass
class Remembered(Pattern):
    """A class that many wordings use, and so try at the same places."""

    inner: Pattern

    def advance(self, text: Text, starts: int) -> int:
        if (key := (id(self), starts)) not in text.remembered:
            text.remembered[key] = self.inner.advance(text, starts)
        return text.remembered[key]

    def bind(self, text: Text, start: int, end: int) -> Slots:
        return self.inner.bind(text, start, end)

    @property
    def parts(self) -> tuple[Pattern, ...]:
        return (self.inner,)


@dataclass
class Slot(Pattern):
    name: str
    inner: Pattern

    def advance(self, text: Text, starts: int) -> int:
        return self.inner.advance(text, starts)

    def bind(self, text: Text, start: int, end: int) -> Slots:
        return {self.name: text.between(start, end)} | self.inner.bind(text, start, end)

    @property
    def parts(self) -> tuple[Pattern, ...]:
        return (self.inner,)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.inner.names)


@dataclass
class Sequence(Pattern):
    items: tuple[Pattern, ...]

    def advance(self, text: Text, starts: int) -> int:
        for item in self.items:
            if not (starts := item.advance(text, starts)):
                break
        return starts

    def bind(self, text: Text, start: int, end: int) -> Slots:
        slots: Slots = {}
        for at, item in enumerate(self.items if self.names else ()):
            rest, stops = Sequence(self.items[at + 1 :]), [*each(item.advance(text, 1 << start))]
            preferred = stops if item.is_open else reversed(stops)
            stop = next(stop for stop in preferred if rest.spans(text, stop, end))
            slots |= item.bind(text, start, stop)
            start = stop
        return slots

    @property
    def parts(self) -> tuple[Pattern, ...]:
        return self.items


@dataclass
class Choice(Pattern):
    options: tuple[Pattern, ...]

    def advance(self, text: Text, starts: int) -> int:
        ends = 0
        for option in self.options:
            ends |= option.advance(text, starts)
        return ends

    def bind(self, text: Text, start: int, end: int) -> Slots:
        fitting = (option for option in self.options if option.spans(text, start, end))
        return next(fitting).bind(text, start, end) if self.names else {}

    @property
    def parts(self) -> tuple[Pattern, ...]:
        return self.options

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for option in self.options for name in option.names))

    @cached_property
    def weight(self) -> int:
        return min(option.weight for option in self.options)


def sequence(items: list[Pattern]) -> Pattern:
    return items[0] if len(items) == 1 else Sequence(tuple(items))


def choice(options: Iterable[Pattern]) -> Pattern:
    """Single words become one `Word`, which takes one look-up."""
    flat = [one for o in options for one in (o.options if isinstance(o, Choice) else (o,))]
    keys = frozenset(key for option in flat if isinstance(option, Word) for key in option.keys)
    merged = [Word(keys)] * bool(keys) + [option for option in flat if not isinstance(option, Word)]
    return merged[0] if len(merged) == 1 else Choice(tuple(merged))
