"""Numbers in text, in digits or in words."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from model.core.mentions.notation import CURRENCY, DASH, MONTHS, UNITS, legible, pattern

_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_WORDS = {word: at for at, word in enumerate(_ONES)} | {
    word: 10 * at for at, word in enumerate(_TENS, 2)
}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "tenth": 10}
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "lakh": 10**5,
    "million": 10**6,
    "crore": 10**7,
    "billion": 10**9,
    "trillion": 10**12,
}
_SHORT_SCALES = {"k": 10**3, "mn": 10**6, "mln": 10**6, "bn": 10**9, "bln": 10**9, "tn": 10**12}
_MONEY_SCALES = {"m": 10**6, "b": 10**9}  # without a currency, "5m" is a length

_AND_A_HALF = r"(?: |-)and(?: |-)(?:a|one)(?: |-)half\b"
_SCALE = "|".join(_SCALES)
_VULGAR = "[¼-¾⅐-⅞]"

# A number after one of these is a label, so "May 5 300 men" has no 5,300.
_NO_LABEL = "".join(rf"(?<!\b{word}\s)" for word in (*MONTHS, "week", "game", "round", "day"))
_GROUPED = (
    r"\d{1,3}(?:,\d{3}){1,5}|\d\d?(?:,\d\d){1,5},\d{3}"
    r"|[1-9]\d?\d?(?:\s\d{3}){0,4}\s0\d\d(?:\s\d{3}){0,4}"
    rf"|(?=[1-9]\d?\d?\s\d){_NO_LABEL}(?<![/:])(?<!\b\d\d[-\u2013])\d+(?:\s\d{{3}}){{1,5}}"
    r"(?!-y|[-\u2013]\d++(?!\s\d{3})|,\d{3})"
)
_DIGITS = (
    r"(?P<dotted>[1-9]\d?\d?(?:\.\d{3}){2,5}|(?:[2-9]|[1-9]\d\d?)\.000(?!%))(?!\.?\d)"
    r"|(?P<comma>(?<!\d,)\d{1,3},\d\d?)(?!,?\d|,? (?:and|or) \d++(?!,\d))"
    r"|(?P<ratio>(?:\d{1,9}(?: |-)|(?=\d/\d(?:rds?|ths?| of)\b))(?:1/[2348]|2/3|3/[48]|[57]/8))"
    r"(?![\d/])(?:rds?|ths?)?"
    rf"|(?P<vulgar>(?:\d{{1,9}}\s?)?{_VULGAR})"
    rf"|(?P<decimal>(?:{_GROUPED}|\d{{1,18}})(?!\d)(?:\.\d+)?|(?<![\w.,)%\"'\]])\.\d+)"
)
_SIGN = (
    r"(?<![\w%)])\u2212|(?<![^\s(\[=:$])(?<![\d%]\s)(?<!\d:)[-\u2013]"
    r"|minus (?=\S{1,20} ?(?:°|degrees))"
)

_DIGIT_WORD = "|".join(_ONES[1:10])
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:(?: |{DASH})(?:{_DIGIT_WORD})\b)?|{'|'.join(_ONES)})\b"
_SPELT = (
    # "Three quarters" and "one third-down" are football.
    rf"(?P<parts>(?:one|(?:{_DIGIT_WORD})(?=.\w+s\b))"
    rf"(?:-(?:{'|'.join(_PARTS)})| (?:third|fifth|sixth|tenth))s?\b"
    r"(?!-| (?:down|quarter|round|place)))"
    rf"|(?P<half>half(?: |-)an?|a half|(?:a )?quarter of a)(?=(?: |-)(?:{_SCALE})\b)"
    rf"|(?P<spelt>(?:{_BELOW_100}|a)(?: |-)hundred\b"
    rf"(?:(?: |-)(?:and(?: |-))?(?>{_BELOW_100})(?!(?: |-)hundred))?"
    rf"|{_BELOW_100}|a(?= (?:{_SCALE})\b))"
)
_ORDINAL_ENDING = (
    r"(?:-|(?<=ty) |(?<=red) (?:and )?)"
    r"(?:first|third|fourth|fifth|sixth|seventh|eighth|ninth|(?<=-)second(?<=ty-second))\b"
    r"(?!(?: |-)(?:down|quarter|half))"
)
_MONEY = rf"{CURRENCY}(?:US)?|(?:USD|EUR|GBP|RM|Rs\.?|Dh)"

_NUMBER = pattern(
    rf"(?P<sign>{_SIGN})?(?:(?P<money>{_MONEY})\s?)?(?:{_DIGITS}|{_SPELT})"
    rf"(?P<and_half>{_AND_A_HALF})?"
    rf"(?:(?: |-)?(?P<scale>(?:hundred )?(?:{_SCALE})|{'|'.join(_SHORT_SCALES)}"
    rf"|(?(money)[{''.join(_MONEY_SCALES)}]|(?!)))(?:(?<=ion)s)?\b)?"
    # What is left of the word decides whether this was a number at all.
    rf"(?P<rest>(?<=\d)(?:\.\d+)+|\w+|(?:(?<=ty)|(?<=red)){_ORDINAL_ENDING})?"
    # Other words are passed over whole, with names such as "Q4" and "Su-24M".
    r"|[a-zÀ-ÖØ-öø-ӿ]\w*(?:(?<=\d)(?:[.,]\d+)+|-\d+(?-i:[A-Z])\w*)?|\w+"
)
_UNIT = pattern(rf"{UNITS}|[ap]m|in|per(?:cent)?|[xlthcf]")
_JOINT = pattern(" (?:and )?")
_BEFORE_ANSWER = pattern(rf"\+?(?:US)?(?:{_MONEY})?\s?")
_AFTER_ANSWER = pattern(rf"\s?(?:%|per\s?cent|{CURRENCY})?")


class NumberMention(NamedTuple):
    start: int
    end: int
    value: float


class _Written(NamedTuple):
    """In "1.5 million", the `figure` is 1.5 and the `scale` is a million."""

    figure: NumberMention
    scale: NumberMention | None
    whole: NumberMention
    spelt: bool


def find_numbers(text: str) -> list[NumberMention]:
    """Every reading, in order. No two overlap: "1.5" is 1.5, and its "million" is 1,500,000."""
    found = []
    for figure, scale, whole, spelt in _read(text):
        # Nobody answers "two hundred" with 2, but "how many million" is a common question.
        if scale and scale.value >= (10**5 if spelt else 10**3):
            found += [figure, scale._replace(value=whole.value)]
        else:
            found.append(whole)
    return found


def written_numbers(text: str) -> list[NumberMention]:
    """One mention for each number: all its words, and its full value."""
    return [written.whole for written in _read(text)]


def parse_number(text: str) -> float | None:
    """The value of a text that is one number, with or without a currency or a percent sign."""
    text = text.strip()
    found = written_numbers(text)
    if len(found) != 1 or re.fullmatch(r"\d+,\d\d?", text):  # alone, "1,5" may be a list
        return None
    start, end, value = found[0]
    alone = _BEFORE_ANSWER.fullmatch(text, 0, start) and _AFTER_ANSWER.fullmatch(text, end)
    return value if alone else None


def format_number(value: float) -> str:
    return f"{value:.5f}".rstrip("0").rstrip(".")


def _read(text: str) -> list[_Written]:
    """Joins the terms of "two thousand and five", but not "two thousand and five thousand"."""
    text = legible(text)
    found: list[_Written] = []
    room = 0.0  # what a further term must stay below
    for term in _terms(text):
        start, end, value = term.whole
        if term.spelt and 0 < value < room and _JOINT.fullmatch(text, found[-1].whole.end, start):
            before = found.pop().whole
            whole = NumberMention(before.start, end, before.value + value)
            found.append(_Written(whole, None, whole, spelt=True))
        else:
            found.append(term)
        room = term.scale.value if term.spelt and term.scale and term.scale.value > 100 else 0
    return found


def _terms(text: str) -> Iterator[_Written]:
    for match in _NUMBER.finditer(text):
        form = next((form for form in _FORMS if match[form]), None)
        if not form or (match["rest"] and not _is_unit(match)):
            continue
        value = _FORMS[form](match[form].lower()) + Decimal("0.5") * bool(match["and_half"])
        value = -value if match["sign"] else value
        start = match.start("sign" if match["sign"] else form)
        figure = NumberMention(start, max(match.end(form), match.end("and_half")), float(value))
        spelt = form in ("parts", "half", "spelt")
        if not match["scale"]:
            yield _Written(figure, None, figure, spelt)
            continue
        size = 1
        for word in match["scale"].lower().split():
            size *= (_SCALES | _SHORT_SCALES | _MONEY_SCALES)[word]
        scale = NumberMention(*match.span("scale"), size)
        yield _Written(figure, scale, NumberMention(start, scale.end, float(value * size)), spelt)


def _is_unit(match: re.Match[str]) -> bool:
    """Whether the rest of the word is the "km" of "5km", and not the "ers" of "49ers"."""
    return not match.string[match.start("rest") - 1].isalpha() and bool(
        _UNIT.fullmatch(match["rest"])
    )


def _spelt(text: str) -> Decimal:
    total = 0
    for word in re.findall("[a-z]+", text):
        total = total * 100 if word == "hundred" else total + _WORDS.get(word, word == "a")
    return Decimal(total)


def _parts(text: str) -> Decimal:
    count, part = re.findall("[a-z]+", text)
    return Decimal(_WORDS[count]) / _PARTS[part.removesuffix("s")]


def _ratio(text: str) -> Decimal:
    *whole, above, below = map(Decimal, re.findall("[0-9]+", text))
    return sum(whole) + above / below


_FORMS = {
    "decimal": lambda text: Decimal(re.sub(r"[,\s]", "", text)),
    "spelt": _spelt,
    "dotted": lambda text: Decimal(text.replace(".", "")),
    "comma": lambda text: Decimal(text.replace(",", ".")),
    "ratio": _ratio,
    "vulgar": lambda text: Decimal(text[:-1] or 0) + Decimal(unicodedata.numeric(text[-1])),
    "parts": _parts,
    "half": lambda text: Decimal("0.25" if "quarter" in text else "0.5"),
}
