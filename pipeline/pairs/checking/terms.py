"""An argument reduced to the words that decide what it refers to."""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from model.core.mentions import format_number, parse_number
from model.core.text import tidy
from pipeline.english.lexicon import FUNCTION_WORDS, is_past, lemmas, members, root, table
from pipeline.english.scales import HIGH_WORDS, LOW_WORDS, SIZES
from pipeline.english.wording import fits, has, split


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


_WORDS = table("senses")
_SPELT_OUT = _WORDS["abbreviations"] | {month[:3]: month for month in members("@month")}
_SPELT_OUT |= dict(zip(_WORDS["signs"], _WORDS["currencies"].split("|"), strict=True))
_SPELT_OUT |= dict(zip(_WORDS["numerals"].split("|"), _WORDS["in_words"].split("|"), strict=True))
_SENSES = {word: (word, Kind.DIRECTION) for word in HIGH_WORDS | LOW_WORDS}
_SENSES |= {
    word: (key, Kind.DIRECTION)
    for pair in SIZES
    for word, key in zip(pair, ("most", "least"), strict=True)
}
_SENSES |= {word: (word, Kind.MEASURE) for word in members(_WORDS["currencies"])}
_SENSES |= {
    word: (word if key == "each" else key, Kind(kind))
    for kind, groups in _WORDS["kinds"].items()
    for key, words in groups.items()
    for word in members(words)
}
_SIGNS = {
    r"\b([A-Za-z])\.([A-Za-z])\.": r"\1\2",
    # Other punctuation is dropped, as are the dashes of "18-24" and "18 -24".
    r"(?<![\w%])(?<!\d )[-\u2212](?=\$?\.?\d)": "minus ",
    r"(?<![\w.])\.(?=\d)": "0.",
    "<=|\u2264": " at most ",
    ">=|\u2265": " at least ",
    "!=|\u2260": " not ",
    "<": " under ",
    r">|(?<=\d)\+(?! ?\d)": " over ",
}
_FIGURE = r"[0-9]+(?:,[0-9]{3}(?![0-9]))*(?:\.[0-9]+)*"
_LABEL = r"[^\W\d]\w*[+#*]+(?!\w)|[A-Z]{1,2}[-\u2212](?= (?!\d)|$)|(?<!\S)\.[A-Z]\w+"
_WORD = re.compile(rf"&#?\w{{1,8}};|{_LABEL}|{_FIGURE}\w*|\w+|\S")
_JOINED = re.compile(
    rf"({_FIGURE})(?= ?(?:[-\u2010-\u2014\u2212]|to|([/:^*+x\u00d7])) ?({_FIGURE}))"
)
_NEGATED = re.compile(r"(?:un|non|in)(\w{4,})")


def listed(name: str) -> frozenset[str]:
    return members(_WORDS[name])


@lru_cache(maxsize=4096)
def read_terms(argument: str) -> tuple[Term, ...]:
    """Every word of an argument, in order, with abbreviations spelt out."""
    text = tidy(argument)
    for pattern, replacement in _SIGNS.items():
        text = re.sub(pattern, replacement, text)
    for phrase, wordings in _WORDS["phrases"].items():
        text = f" {phrase} ".join(split(wordings, text))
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
    noun, key = lemmas(lower).get("NOUN", lower.removesuffix("s")), root(lower)
    if re.fullmatch(_LABEL, word) or (at and word == "A"):
        return Term(lower.upper().replace("\u2212", "-"), Kind.LABEL, word)
    if re.fullmatch(_FIGURE, word):  # as written, since version 3.10 is not 3.1
        return Term(word.replace(",", ""), Kind.NUMBER, word)
    if (value := parse_number(lower)) is not None:
        return Term(format_number(value), Kind.NUMBER, word)
    if lower[0].isdigit():
        return Term(lower, Kind.NUMBER, word)
    if sense := _SENSES.get(lower if lower in _SENSES or noun == "second" else noun):
        return Term(*sense, word)
    if lower in listed("settings") and _is_setting(before, words[at + 1 :]):
        return Term(key, Kind.SETTING, word)
    after_name = at > 0 and words[at - 1].istitle() and lemmas(lower).get("VERB") == word
    as_verb = is_past(lower) or after_name or members("@auxiliary|@modal|@relative") & {*before}
    light = as_verb and lemmas(lower).get("VERB") in listed("light_verbs")
    if light or lower in FUNCTION_WORDS or lower in listed("fillers"):
        return Term(lower, Kind.FILLER, word)
    return Term(_WORDS["same_play"].get(key, key), Kind.WORD, word)


def _is_setting(before: list[str], after: list[str]) -> bool:
    """As in "in the city", but not "the city fell" or "game 6"."""
    unnamed = not fits("{@numeral|of|against} ...", " ".join(after[:1]))
    return unnamed and has(
        "{in|of|during|for|from|to} {the|this|entire|whole}* @end", " ".join(before)
    )
