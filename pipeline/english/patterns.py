"""The parts that a wording is made of, and how each matches.

`advance` takes all the places where a part may start, and gives all those where it may then end.
So nothing backtracks, however many slots a wording has.
"""

from collections.abc import Iterable, Iterator

from pipeline.english.text import Text

Slots = dict[str, str]


def each(places: int) -> Iterator[int]:
    return (at for at in range(places.bit_length()) if places >> at & 1)


class Pattern:
    """Its parts, one after another."""

    def __init__(self, *parts: "Pattern") -> None:
        self.parts = parts
        self.names: list[str] = [name for part in parts for name in part.names]  # of its slots
        self.weight: int = sum(part.weight for part in parts)  # the words that it insists on
        # One that can take any number of words takes as few as it can.
        self.is_open: bool = any(part.is_open for part in parts)

    def advance(self, text: Text, starts: int) -> int:
        for part in self.parts:
            if not (starts := part.advance(text, starts)):
                break
        return starts

    def bind(self, text: Text, start: int, end: int) -> Slots:
        """What each slot holds, where the pattern is known to match from `start` to `end`."""
        slots: Slots = {}
        for at, part in enumerate(self.parts if self.names else ()):
            rest, stops = Pattern(*self.parts[at + 1 :]), [*each(part.advance(text, 1 << start))]
            preferred = stops if part.is_open else reversed(stops)
            stop = next(stop for stop in preferred if rest.spans(text, stop, end))
            slots |= part.bind(text, start, stop)
            start = stop
        return slots

    def spans(self, text: Text, start: int, end: int) -> bool:
        return bool(self.advance(text, 1 << start) >> end & 1)


class Word(Pattern):
    def __init__(self, *keys: str) -> None:
        super().__init__()
        self.keys, self.weight = frozenset(keys), 1  # it has any one of them

    def advance(self, text: Text, starts: int) -> int:
        return (starts & text.having(self.keys)) << 1


class Gap(Pattern):
    def __init__(self, fewest: int) -> None:
        super().__init__()
        self.fewest, self.is_open = fewest, True

    def advance(self, text: Text, starts: int) -> int:
        earliest = (starts & -starts) << self.fewest
        return text.everywhere & -earliest


class Marked(Pattern):
    """A pattern under "*", "<" or "!", which wording.py explains."""

    def __init__(self, mark: str, inner: Pattern) -> None:
        super().__init__()
        self.mark, self.inner, self.is_open = mark, inner, mark == "*"

    def advance(self, text: Text, starts: int) -> int:
        if self.mark == "*":
            reached = starts
            while starts := self.inner.advance(text, starts) & ~reached:
                reached |= starts
            return reached
        if self.mark == "<":
            return starts & self.inner.advance(text, text.everywhere)
        if isinstance(self.inner, Word):
            return starts & ~text.having(self.inner.keys)
        if not self.inner.advance(text, starts):
            return starts
        return sum(1 << at for at in each(starts) if not self.inner.advance(text, 1 << at))


class Remembered(Pattern):
    """A class that many wordings use, and so try at the same places."""

    def advance(self, text: Text, starts: int) -> int:
        if (key := (id(self), starts)) not in text.remembered:
            text.remembered[key] = super().advance(text, starts)
        return text.remembered[key]


class Slot(Pattern):
    def __init__(self, name: str, inner: Pattern) -> None:
        super().__init__(inner)
        self.names.insert(0, name)

    def bind(self, text: Text, start: int, end: int) -> Slots:
        return {self.names[0]: text.between(start, end)} | self.parts[0].bind(text, start, end)


class Choice(Pattern):
    def __init__(self, *options: Pattern) -> None:
        super().__init__(*options)
        self.names = list(dict.fromkeys(self.names))
        self.weight = min(option.weight for option in options)

    def advance(self, text: Text, starts: int) -> int:
        ends = 0
        for option in self.parts:
            ends |= option.advance(text, starts)
        return ends

    def bind(self, text: Text, start: int, end: int) -> Slots:
        fitting = (option for option in self.parts if option.spans(text, start, end))
        return next(fitting).bind(text, start, end) if self.names else {}


def sequence(items: list[Pattern]) -> Pattern:
    return items[0] if len(items) == 1 else Pattern(*items)


def choice(options: Iterable[Pattern]) -> Pattern:
    """Single words become one `Word`, which takes one look-up."""
    flat = [one for o in options for one in (o.parts if isinstance(o, Choice) else (o,))]
    keys = [key for option in flat if isinstance(option, Word) for key in option.keys]
    merged = [Word(*keys)] * bool(keys) + [one for one in flat if not isinstance(one, Word)]
    return merged[0] if len(merged) == 1 else Choice(*merged)
