"""Numbers in text, in digits or in words."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple

from model.core.mentions.notation import CURRENCY, DASH, MONTHS, UNITS, pattern
from model.core.mentions.units import MONEY, currency, unit_at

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
    "quadrillion": 10**15,
    "quintillion": 10**18,
}
_SHORT_SCALES = {
    short: word
    for word, shorts in {
        "thousand": "k thou",
        "lakh": "l lac",
        "million": "m mm mn mln mil mill mio",
        "crore": "cr crs",
        "billion": "b bn bln bil milliard",
        "trillion": "t tn trn tril",
    }.items()
    for short in shorts.split()
}
NUMBER_WORD = pattern(f"(?:{'|'.join([*_WORDS, *_SCALES])})s?")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻\u2212\u2013", "0123456789---")

_AND_PART = (
    r"(?: |-)and(?: |-)(?:(?:a|one)(?: |-)half\b"
    r"|(?:(?:a|one|three)(?: |-)quarter|(?:one|two)(?: |-)third)s?\b(?! of\b|-down))"
)
_SCALE = "|".join(_SCALES)
SCALE_WORDS = rf"(?:hundred )?(?:(?:thousand|lakh|million) (?=[mb]illion|crore))?(?:{_SCALE})"
# Without a currency, "5m" is a length unless what follows is counted in millions.
_MILLIONS_OF = (
    "people|users|viewers|passengers|customers|visitors|subscribers|voters|votes|residents|homes"
    "|households|jobs|workers|shares|units|copies|barrels|tonnes|tons|dollars|euros|pounds"
)
_SHORT_SCALE = (
    "k|lac|crs|mn|mln|mio|bn|bln|bil|milliard|tn|trn|tril"
    r"|(?(money)(?:thou|mm?|mill?|cr|b|(?<=\d)[lt])|(?:"
    rf"(?<=\d)(?-i:MM?)|(?:m|mm|b|mil|cr)(?= (?:{_MILLIONS_OF})\b)|(?<=\.\d)(?-i:B)))"
)
_EXPONENT = r"(?:(?:\^|\*\*)[({]?[-+\u2212\u2013]?\d+[)}]?|⁻?[⁰¹²³⁴-⁹]+)"
_VULGAR = "[¼-¾⅐-⅞]"

# A number after one of these is a label, so "May 5 300 men" has no 5,300.
_NO_LABEL = "".join(rf"(?<!\b{word}\s)" for word in (*MONTHS, "week", "game", "round", "day"))
_GROUPED = (
    r"\d{1,3}(?:,\d{3}){1,5}|\d{1,3}(?:'\d{3}){1,5}|\d\d?(?:,\d\d){1,5},\d{3}"
    r"|[1-9]\d?\d?(?:\x20\d{3}){0,4}\x200\d\d(?:\x20\d{3}){0,4}"
    rf"|(?=[1-9]\d?\d?\s\d){_NO_LABEL}(?<![/:])(?<!\b\d\d[-\u2013])\d+(?:\x20\d{{3}}){{1,5}}"
    r"(?!-y|[-\u2013]\d++(?!\s\d{3})|,\d{3})"
)
_DIGITS = (
    # A footnote's mark or a lost superscript can look like a power, so only 10 takes one.
    rf"(?P<power>(?:\d{{1,3}}(?:\.\d+)?\s?[\u00d7x*·]\s?)?10{_EXPONENT}"
    r"|\d(?:\.\d+e[-+]?|e[-+])\d\d?\b)"
    rf"|(?P<doubtful>\d+(?:\.\d+)?(?:(?=[*^]){_EXPONENT}|\s?\u00d7\s?10[-\u2212]?[1-9]\d?\b))"
    r"|(?P<comma>(?<!\d,)(?:[1-9]\d?\d?(?:[.\x20]\d{3}){1,5}|\d{1,3}),\d\d?)"
    r"(?!,?\d|\.\d|,? (?:and|or) \d++(?!,\d))"
    r"|(?P<dotted>[1-9]\d?\d?(?:\.\d{3}){2,5}|(?:[2-9]|[1-9]\d\d?)\.000(?!%))(?!\.?\d)"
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
    r"|(?P<times>(?:twice|thrice)\b(?!-| (?:as|the|that|what)\b))"  # but no comparison
)
_ORDINAL_ENDING = (
    r"(?:-|(?<=ty) |(?<=red) (?:and )?)"
    r"(?:first|third|fourth|fifth|sixth|seventh|eighth|ninth|(?<=-)second(?<=ty-second))\b"
    r"(?!(?: |-)(?:down|quarter|half))"
)

_NUMBER = pattern(
    rf"(?P<sign>{_SIGN})?"
    rf"(?:(?P<money>{MONEY})\s?(?P<inner_sign>(?<!\d.)[-\u2013\u2212]|\((?={_BRACKETED}))?)?"
    rf"(?:{_DIGITS}|{_SPELT})(?P<and_part>{_AND_PART})?(?(sign)\)?|(?(inner_sign)\)?))"
    rf"(?:(?(parts){_OF_A}|(?(ratio){_OF_A}|(?(vulgar){_OF_A})))"
    rf"(?: |-)?(?P<scale>{SCALE_WORDS}|{_SHORT_SCALE})(?:(?<=[a-z]{{3}})s)?\b"
    rf"(?P<scale_part>{_AND_PART}(?!-| (?:{_SCALE})))?)?"
    # What is left of the word decides whether this was a number at all.
    rf"(?P<rest>(?<=\d)(?:\.\d+)+|\w+|(?:(?<=ty)|(?<=red)){_ORDINAL_ENDING})?"
    # Other words are passed over whole, with names such as "Q4" and "Su-24M".
    r"|[a-zÀ-ÖØ-öø-ӿ]\w*(?:(?<=\d)(?:[.,]\d+)+|-\d+(?-i:[A-Z])\w*)?|\w+"
)
_OTHER_UNIT = pattern(rf"{UNITS}|[ap]m|per|[xtcfwv]|[pbr]pm|mpg|mah|db|psi|k?cal|k[jv]|[kmg]bps")
_AND_A_HALF = pattern(rf" and a half\b(?!-| (?:{_SCALE}|{UNITS}|hour|day)\b)")  # after a unit


class Term(NamedTuple):
    """A number as far as one figure gives it. It may be a part of a longer one."""

    start: int
    end: int
    value: Decimal
    size: int  # what its words multiplied the figure by
    scale: str  # those words, if an answer would repeat them
    unit: str
    unit_end: int
    spelt: bool
    converted: bool = False

    @property
    def figure(self) -> Decimal:
        return self.value / self.size


def scale_size(scale: str) -> int:
    return math.prod(_SCALES[word] for word in scale.lower().split())


def terms(text: str) -> Iterator[Term]:
    at = 0
    while match := _NUMBER.search(text, at):
        at = match.end()
        if not (form := next((form for form in _FORMS if match[form]), None)):
            continue
        end = max(match.end(part) for part in (form, "and_part", "scale", "scale_part"))
        end += bool(match["scale"]) and text.startswith(("s", "S"), end)
        unit, unit_end = unit_at(text, match.start("rest") if match["rest"] else at)
        # The rest of the word may be the "km" of "5km", but not the "ers" of "49ers".
        attached = unit or _OTHER_UNIT.fullmatch(match["rest"] or "")
        if match["rest"] and (text[match.start("rest") - 1].isalpha() or not attached):
            continue
        if unit and match["rest"]:
            at = unit_end  # "6ft2in" goes on
        value = _FORMS[form](match[form].lower())
        if value is None:
            continue
        value += sum(_parts(part.lower()) for part in match.group("and_part", "scale_part") if part)
        if unit and not match["scale"] and (half := _AND_A_HALF.match(text, unit_end)):
            value, end, at = value + Decimal("0.5"), half.end(), half.end()
        words = [_SHORT_SCALES.get(word, word) for word in (match["scale"] or "").lower().split()]
        size, spelt = scale_size(" ".join(words)), form in ("parts", "spelt")
        sign = "sign" if match["sign"] else "inner_sign"
        value *= -size if match[sign] else size
        # Nobody answers "two hundred" with 2, but "how many million" is a common question.
        scale = " ".join(word for word in words if word != "hundred")
        scale = scale if scale_size(scale) >= (10**5 if spelt else 10**3) else ""
        size *= 100 if match[form].lower().endswith("hundred") and not words else 1
        if match["money"] and not unit.endswith("dollars"):  # as in "$5 Canadian dollars"
            unit, unit_end = currency(match["money"]), end
        start = match.start(sign if match[sign] else form)
        yield Term(start, end, value, size, scale, unit, max(unit_end, at) if unit else end, spelt)


def _power(text: str) -> Decimal | None:
    """Of "4 x 10^6", "10⁶" or "4.0e6"."""
    text = re.sub(rf"(?:^|\s?[\u00d7x*·]\s?)10(?={_EXPONENT}$)", "e", text).translate(_SUPERSCRIPTS)
    figure, _, exponent = re.sub(r"[(){}^*]", "", text).partition("e")
    return Decimal(f"{figure or 1}e{exponent}") if len(exponent.lstrip("+-")) <= 2 else None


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


_FORMS: dict[str, Callable[[str], Decimal | None]] = {
    "decimal": lambda text: Decimal(re.sub("[,' ]", "", text)),
    "power": _power,
    "spelt": _spelt,
    "dotted": lambda text: Decimal(text.replace(".", "")),
    "comma": lambda text: Decimal(re.sub("[. ]", "", text).replace(",", ".")),
    "ratio": _ratio,
    "vulgar": lambda text: Decimal(text[:-1] or 0) + Decimal(unicodedata.numeric(text[-1])),
    "parts": _parts,
    "times": lambda text: Decimal(2 if text == "twice" else 3),
}
