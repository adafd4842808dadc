"""An argument reduced to the words that decide what it refers to."""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from model.core.mentions import MONTHS, format_number, parse_number
from model.core.text import tidy
from pipeline.english.lexicon import AUXILIARIES, FUNCTION_WORDS, RELATIVES, is_past, lemmas, root
from pipeline.english.scales import HIGH_WORDS, LOW_WORDS, SIZES


class Kind(StrEnum):
    NEGATION = "negation"
    NUMBER = "numbers"
    PERIOD = "periods"
    ORDINAL = "ordinals"
    DIRECTION = "opposites"
    LABEL = "names"  # "C++", "grade A"
    WORD = "word"
    SETTING = "setting"  # "in the game": it goes without saying
    MEASURE = "measure"  # "percent of", "the year that": how a thing is read, not which thing
    FILLER = "filler"


class Term(NamedTuple):
    key: str  # the same for all of a word's forms
    kind: Kind
    word: str  # as written


_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_CURRENCY_NAMES = "dollar cent euro pound yen rupee krw ruble baht naira lira peso shekel vnd uah"
_CURRENCIES = dict(zip("$¢€£¥₹₩₽฿₦₺₱₪₫₴", _CURRENCY_NAMES.split(), strict=True))
SCALES = frozenset("hundred thousand lakh million crore billion trillion".split())
CURRENCIES = frozenset(_CURRENCIES.values())
UNITS = CURRENCIES | frozenset(
    "percent degree second minute hour day week month year decade century inch foot yard mile mm "
    "cm m m² meter kilometer km² acre hectare g gram kg kilogram lb ounce ton tonne liter".split()
)
_SPELT_OUT = (
    {f"{n}{'st nd rd th'.split()[min(n, 4) - 1]}": word for n, word in enumerate(_ORDINALS, 1)}
    | {word: str(10 * n) for n, word in enumerate(_TENS, 2)}
    | {month[:3].lower(): month.lower() for month in MONTHS}
    | {"td": "touchdown", "fg": "field goal", "qb": "quarterback", "int": "interception"}
    | {"wr": "wide receiver", "rb": "running back", "yd": "yard", "pt": "point", "qtr": "quarter"}
    | {"ot": "overtime", "%": "percent", "pct": "percent", "km": "kilometer", "final": "last"}
    | _CURRENCIES
)
_REWORDED = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in {
        r"\b(is|are|was|were|do|does|did|has|have|had) ?n'?t\b": r"\1 not",
        r"\bwe 're\b": "were",  # as BREAK tokenises it
        r"(?:\bgame)? ?'s\b": "",
        r"\btouch[ -]down": "touchdown",
        r"\bpercent(?:age)? points?\b": "percent",
        r"\b(?:the )?languages? of\b": "",
        r"\bper cent\b": "percent",
        r"\bfieldgoal": "field goal",
        r"\b(?:takes?|took|taken) place\b": "occur",
        r"\b(?:more|greater|longer|higher|larger|older) than\b": "over",
        r"\b(?:less|fewer|shorter|lower|smaller|younger) than\b": "under",
        r"\b(?:years? (?:of age|old)|(?:the )?age[ds]?(?: of)?(?= \d| between| from))\b": "",
        r"\b([A-Z])\.([A-Z])\.": r"\1\2",
        # Other punctuation is dropped, as are the dashes of "18-24" and "18 -24".
        r"(?<![\w%])(?<!\d )[-\u2212](?=\$?\.?\d)": "minus ",
        r"(?<![\w.])\.(?=\d)": "0.",
        "<=|\u2264": " at most ",
        ">=|\u2265": " at least ",
        "!=|\u2260": " not ",
        "<": " under ",
        r">|(?<=\d)\+(?! ?\d)": " over ",
    }.items()
]
_FIGURE = r"[0-9]+(?:,[0-9]{3}(?![0-9]))*(?:\.[0-9]+)*"
_LABEL = r"[^\W\d]\w*[+#*]+(?!\w)|[A-Z]{1,2}[-\u2212](?= (?!\d)|$)|(?<!\S)\.[A-Z]\w+"
_WORD = re.compile(rf"&#?\w{{1,8}};|{_LABEL}|{_FIGURE}\w*|\w+|\S")
_JOINED = re.compile(
    rf"({_FIGURE})(?= ?(?:[-\u2010-\u2014\u2212]|to|([/:^*+x\u00d7])) ?({_FIGURE}))"
)
# Football has several names for a play.
_SAME_PLAY = {"run": "rush"} | dict.fromkeys(("throw", "catch", "recept", "receiv"), "pass")
_DIRECTIONS = {
    **dict.fromkeys("over above older".split(), "over"),
    **dict.fromkeys("under below younger".split(), "under"),
    **{word: word for word in "before after since until against outside minus".split()},
    **{high: "most" for high, _ in SIZES},
    **{low: "least" for _, low in SIZES},
}
_NEGATIONS = frozenset("not no non never neither nor without except excluding".split())
_NEGATED = re.compile(r"(?:un|non|in)(\w{4,})")
_PERIODS = frozenset(
    "quarter half halftime overtime period inning week season century decade".split()
) | {month.lower() for month in MONTHS}
_MEASURES = {
    word: measure
    for measure, words in {
        "amount": "number amount total percent percentage share proportion million thousand",
        "people": "people person population resident inhabitant",
        "time": "year month day date time",
        "length": "yard yardage length distance",
    }.items()
    for word in words.split()
}
_SETTINGS = frozenset("game match census county city town country area".split())
_FILLERS = FUNCTION_WORDS | frozenset(
    "how many much what there be been being according overall altogether combined entire whole "
    "group s successful successfully present live lives lived living "
    "reside resided residing".split()
)
# They say only that the thing happened: "field goals were kicked".
_LIGHT_VERBS = frozenset(
    "make get score kick occur happen record boot convert nail achieve accomplish account".split()
)


@lru_cache(maxsize=4096)
def read_terms(argument: str) -> tuple[Term, ...]:
    """Every word of an argument, in order, with abbreviations spelt out."""
    text = tidy(argument)
    for pattern, replacement in _REWORDED:
        text = pattern.sub(replacement, text)
    words = [word for token in _WORD.findall(text) for word in _spelt_out(token)]
    return (*(_term(words, at) for at in range(len(words))), *_joined_figures(text))


def content(terms: tuple[Term, ...]) -> list[Term]:
    """The terms that pick the thing out; failing those its measure, as in "people"."""
    picking = [term for term in terms if term.kind not in (Kind.SETTING, Kind.MEASURE, Kind.FILLER)]
    return picking or [term for term in terms if term.kind is not Kind.FILLER]


def _joined_figures(text: str) -> Iterator[Term]:
    """3/4 and 21-17 say more than their figures do. A rising range, such as 18-24, does not."""
    for first, mark, second in _JOINED.findall(text):
        if mark or (parse_number(first) or 0) >= (parse_number(second) or 0):
            yield Term(joined := f"{first}{mark or '-'}{second}", Kind.NUMBER, joined)


def _spelt_out(token: str) -> list[str]:
    lower = token.lower()
    if full := _SPELT_OUT.get(lower):
        return full.split()
    if (full := _SPELT_OUT.get(lower.removesuffix("s"))) and not lemmas(lower):
        return f"{full}s".split()
    if (negated := _NEGATED.fullmatch(lower)) and _is_negated(lower, negated[1]):
        return ["not", negated[1]]
    return [token] if token[0].isalnum() or re.fullmatch(_LABEL, token) else []


def _is_negated(word: str, rest: str) -> bool:
    """As "incomplete" and "unmarried" are, but not "informed" or "income"."""
    is_quality = "ADJ" in lemmas(rest) or ("VERB" in lemmas(rest) and is_past(rest))
    return is_quality and set(lemmas(word)) <= {"ADJ"}


def _term(words: list[str], at: int) -> Term:
    word = words[at]
    lower, before = word.lower(), [earlier.lower() for earlier in words[:at]]
    noun, key = lemmas(lower).get("NOUN", lower), root(lower)
    if lower in _NEGATIONS:
        return Term("not", Kind.NEGATION, word)
    if re.fullmatch(_LABEL, word) or (at and word == "A"):
        return Term(lower.upper().replace("\u2212", "-"), Kind.LABEL, word)
    if re.fullmatch(_FIGURE, word):  # as written, since version 3.10 is not 3.1
        return Term(word.replace(",", ""), Kind.NUMBER, word)
    if (value := parse_number(lower)) is not None:
        return Term(format_number(value), Kind.NUMBER, word)
    if lower[0].isdigit():
        return Term(lower, Kind.NUMBER, word)
    if lower in _ORDINALS or lower == "last":
        return Term(lower, Kind.ORDINAL, word)
    if noun in _PERIODS:
        return Term(noun, Kind.PERIOD, word)
    if lower in _DIRECTIONS or lower in HIGH_WORDS or lower in LOW_WORDS:
        return Term(_DIRECTIONS.get(lower, lower), Kind.DIRECTION, word)
    if (currency := lower.removesuffix("s")) in CURRENCIES:
        return Term(currency, Kind.MEASURE, word)
    if noun in _MEASURES:
        return Term(_MEASURES[noun], Kind.MEASURE, word)
    if lower in _SETTINGS and _is_setting(before, words[at + 1 :]):
        return Term(key, Kind.SETTING, word)
    after_name = at > 0 and words[at - 1].istitle() and lemmas(lower).get("VERB") == word
    as_verb = is_past(lower) or after_name or not (AUXILIARIES | RELATIVES).isdisjoint(before)
    if lower in _FILLERS or (as_verb and lemmas(lower).get("VERB") in _LIGHT_VERBS):
        return Term(lower, Kind.FILLER, word)
    return Term(_SAME_PLAY.get(key, key), Kind.WORD, word)


def _is_setting(before: list[str], after: list[str]) -> bool:
    """As in "in the city", but not "the city fell" or "game 6"."""
    if after and (after[0].isdigit() or after[0] in ("of", "against")):
        return False
    opening = [word for word in before if word not in ("the", "this", "entire", "whole")]
    return opening[-1:] in (["in"], ["of"], ["during"], ["for"], ["from"], ["to"])
