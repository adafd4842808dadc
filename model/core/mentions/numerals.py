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
_DENOMINATORS = "half third fourth fifth sixth seventh eighth ninth tenth".split()
_PARTS = {word: at for at, word in enumerate(_DENOMINATORS, 2)} | {"quarter": 4}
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
_FLOAT_DIGITS = 15  # that a float always keeps

_AND_PART = (
    r"(?: |-)and(?: |-)(?:(?:a|one)(?: |-)half\b"
    r"|(?:(?:a|one|three)(?: |-)quarter|(?:one|two)(?: |-)third)s?\b(?! of\b|-down))"
)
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
# After these, "minus" subtracts from nothing, and brackets hold no aside.
_AS_AMOUNT = "|".join(rf"(?<=\b{word}\s)" for word in "is are was were of to from at".split())
_BRACKETED = rf"[\d.,]{{1,24}}(?: (?:{_SCALE}))?\)"  # as accounts write a loss
_SIGN = (
    r"(?<![\w%)])\u2212|(?<![^\s(\[=:])(?<![\d%]\s)(?<!\d:)[-\u2013]"
    rf"|minus (?=\S{{1,20}} ?(?:°|degrees))|(?:{_AS_AMOUNT})(?:minus |\((?={CURRENCY}{_BRACKETED}))"
    r"|(?<!-)(?<!tested\s)negative (?!(?:19|20)\d\d\b|\w+ times)"
    rf"|\((?=[\d.,]{{1,24}}\) ?(?:%|[mb]illion))"
)

_DIGIT_WORD = "|".join(_ONES[1:10])
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:(?: |{DASH})(?:{_DIGIT_WORD})\b)?|{'|'.join(_ONES)})\b"
_DECIMALS = rf"(?<!\bat\sone) point(?:(?: (?:zero|oh|{_DIGIT_WORD})\b)++| {_BELOW_100})(?!-)"
_OF_A = r"(?:(?: |-)(?:of )?an?)?"  # between a fraction and its scale
_OF_A_SCALE = rf"(?: |-)(?:of )?an?(?: |-)(?:{_SCALE})\b"
_SPELT = (
    # "Three quarters" and "one third-down" are football, unless a scale follows.
    rf"(?P<parts>(?:an?|{_DIGIT_WORD})(?: |-)(?:{'|'.join(_PARTS)})s?(?= of\b)(?={_OF_A_SCALE})"
    rf"|(?:half|quarter(?= of\b))(?={_OF_A_SCALE})"
    rf"|(?:(?:a|one)(?: |-)|three-|(?=\w+-))(?:half|quarter)(?=(?: |-)(?:{_SCALE})\b)"
    rf"|(?:one|(?:{_DIGIT_WORD})(?=.\w+s\b))"
    rf"(?:-(?:{'|'.join(_PARTS)})| (?:third|fifth|sixth|tenth))s?\b"
    r"(?!-| (?:down|quarter|round|place)))"
    rf"|(?P<spelt>(?:(?:{_BELOW_100}|a)(?: |-)hundred\b"
    rf"(?:(?: |-)(?:and(?: |-))?(?>{_BELOW_100})(?!(?: |-)hundred))?"
    rf"|{_BELOW_100}|a(?= (?:{_SCALE})\b))(?:{_DECIMALS})?)"
)
_ORDINAL_ENDING = (
    r"(?:-|(?<=ty) |(?<=red) (?:and )?)"
    r"(?:first|third|fourth|fifth|sixth|seventh|eighth|ninth|(?<=-)second(?<=ty-second))\b"
    r"(?!(?: |-)(?:down|quarter|half))"
)
_MONEY = rf"(?:US|AU|CA|HK|NZ|[ACRS])?{CURRENCY}(?:US)?|(?:USD|EUR|GBP|RM|Rs\.?|Dh)"

_NUMBER = pattern(
    rf"(?P<sign>{_SIGN})?"
    rf"(?:(?P<money>{_MONEY})\s?(?P<inner_sign>(?<!\d.)[-\u2013\u2212]|\((?={_BRACKETED}))?)?"
    rf"(?:{_DIGITS}|{_SPELT})(?P<and_part>{_AND_PART})?(?(sign)\)?|(?(inner_sign)\)?))"
    rf"(?:(?(parts){_OF_A}|(?(ratio){_OF_A}|(?(vulgar){_OF_A})))"
    rf"(?: |-)?(?P<scale>(?:hundred )?(?:{_SCALE})|{'|'.join(_SHORT_SCALES)}"
    rf"|(?(money)[{''.join(_MONEY_SCALES)}]|(?!)))(?:(?<=ion)s)?\b"
    rf"(?P<scale_part>{_AND_PART}(?!-| (?:{_SCALE})))?)?"
    # What is left of the word decides whether this was a number at all.
    rf"(?P<rest>(?<=\d)(?:\.\d+)+|\w+|(?:(?<=ty)|(?<=red)){_ORDINAL_ENDING})?"
    # Other words are passed over whole, with names such as "Q4" and "Su-24M".
    r"|[a-zÀ-ÖØ-öø-ӿ]\w*(?:(?<=\d)(?:[.,]\d+)+|-\d+(?-i:[A-Z])\w*)?|\w+"
)
_UNIT = pattern(rf"{UNITS}|[ap]m|in|per(?:cent)?|[xlthcf]")
_JOINT = pattern(" (?:and )?")
_BEFORE_ANSWER = pattern(rf"\+?(?:{_MONEY})?\s?")
_AFTER_ANSWER = pattern(rf"\)?\s?(?:%|per\s?cent|{CURRENCY})?")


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
    if re.fullmatch(r"\((?!\d{4}\))[^()]*\d[^()]*\)", text):  # alone, brackets are no aside
        loss = parse_number(text[1:-1])
        return loss and -abs(loss)
    found = written_numbers(text)
    if len(found) != 1 or re.fullmatch(r"\d+,\d\d?", text):  # alone, "1,5" may be a list
        return None
    start, end, value = found[0]
    alone = _BEFORE_ANSWER.fullmatch(text, 0, start) and _AFTER_ANSWER.fullmatch(text, end)
    return value if alone else None


def format_number(value: float) -> str:
    """In full, without a float's noise. A fraction that never ends is rounded: 0.66667."""
    digits = Decimal(repr(float(value)))
    if not float(value).is_integer() and len(digits.as_tuple().digits) > _FLOAT_DIGITS:
        digits = Decimal(f"{round(value, 11):.{_FLOAT_DIGITS}g}")
        if digits != round(digits, 8) or len(digits.as_tuple().digits) == _FLOAT_DIGITS:
            digits = round(digits, max(5, 4 - digits.adjusted()))
    return f"{digits.normalize() + 0:f}"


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
        value = _FORMS[form](match[form].lower())
        value += sum(_parts(part.lower()) for part in match.group("and_part", "scale_part") if part)
        sign = "sign" if match["sign"] else "inner_sign"
        value = -value if match[sign] else value
        start = match.start(sign if match[sign] else form)
        figure = NumberMention(start, max(match.end(form), match.end("and_part")), float(value))
        spelt = form in ("parts", "spelt")
        if not match["scale"]:
            yield _Written(figure, None, figure, spelt)
            continue
        size = 1
        for word in match["scale"].lower().split():
            size *= (_SCALES | _SHORT_SCALES | _MONEY_SCALES)[word]
        scale = NumberMention(*match.span("scale"), size)
        whole = NumberMention(start, max(scale.end, match.end("scale_part")), float(value * size))
        yield _Written(figure, scale, whole, spelt)


def _is_unit(match: re.Match[str]) -> bool:
    """Whether the rest of the word is the "km" of "5km", and not the "ers" of "49ers"."""
    return not match.string[match.start("rest") - 1].isalpha() and bool(
        _UNIT.fullmatch(match["rest"])
    )


def _spelt(text: str) -> Decimal:
    whole, _, decimals = text.partition("point")
    total = 0
    for word in re.findall("[a-z]+", whole):
        total = total * 100 if word == "hundred" else total + _WORDS.get(word, word == "a")
    spoken = re.findall(_BELOW_100 + "|oh", " ".join(decimals.split()))
    return Decimal(f"{total}.{''.join(str(_spelt(word)) for word in spoken)}")


def _parts(text: str) -> Decimal:
    """Of "two-thirds", "half", or "and a quarter"."""
    *_, count, part = "one", *re.findall("[a-z]+", text)
    return Decimal(_WORDS.get(count, 1)) / _PARTS[part.removesuffix("s")]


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
}
