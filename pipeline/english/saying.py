"""Saying a plain question about a phrase, by the rows of phrases.toml."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from pipeline.english.lexicon import inflect, is_plural, lemmas, table
from pipeline.english.patterns import Slots
from pipeline.english.scales import LOW_WORDS, OPPOSITE_WORDS
from pipeline.english.table import filled
from pipeline.english.text import tagged
from pipeline.english.wording import has, match_any

MOST_WORDS = 30
_MOST_RESTATEMENTS = 7
# The section of the table that has each way to ask.
SECTIONS = {"amount": "figure", "when": "event", "which": "question", "how_many": "question"}
SECTIONS |= dict.fromkeys(("hub", "one", "count"), "things")


class Said(NamedTuple):
    question: str
    argument: str  # those of its words that its own `find` takes


@lru_cache(maxsize=2**12)
def say(ask: str, phrase: str, **more: str) -> Said | None:
    """None where no row knows the phrase: no question is better than a broken one."""
    for _ in range(_MOST_RESTATEMENTS):
        row, slots = row_for(SECTIONS[ask], phrase)
        if "means" not in row or len(phrase.split()) > MOST_WORDS:
            break
        phrase = filled(row["means"], slots, FORMS)
    if ask not in row or len(phrase.split()) > MOST_WORDS:
        return None
    # Square brackets mark the argument, which may be in several pieces.
    pieces, slots = row[ask].replace("]", "[").split("["), slots | more
    question = filled("".join(pieces), slots, FORMS).replace(" ?", "?")
    if ask == "amount" and has("@still_compares", tagged(question, capitals=True)):
        return None
    return Said(question[0].upper() + question[1:], filled(" ".join(pieces[1::2]), slots, FORMS))


def row_for(section: str, phrase: str) -> tuple[dict[str, Any], Slots]:
    """The first row that fits, and its slots. Both are empty where none does."""
    text = tagged(phrase.strip(" ,?"), capitals=True)
    asides = table("phrases")["aside"] if section != "question" else []
    for row in asides + table("phrases")[section]:
        slots = match_any(row["says"], text)
        if slots is not None and not ("unless" in row and has(row["unless"], text)):
            return row, slots
    return {}, {}


def _base(verb: str) -> str:
    return lemmas(verb).get("VERB", verb.removesuffix("ed"))


def _verb(tag: str) -> Callable[[str], str]:
    return lambda verb: inflect(_base(verb), tag)


def _last_word(change: Callable[[str], str]) -> Callable[[str], str]:
    def changed(phrase: str) -> str:
        *modifiers, noun = phrase.split()
        new = change(noun)
        return " ".join([*modifiers, new.capitalize() if noun.istitle() else new])

    return changed


def _plural(noun: str) -> str:
    if is_plural(noun) or not noun.isalpha():
        return noun
    return inflect(noun.lower(), "NNS") if "NOUN" in lemmas(noun) else f"{noun}s"


def _singular(noun: str) -> str:
    return lemmas(noun).get("NOUN", noun[:-1]) if is_plural(noun) else noun


def _positive(word: str) -> str:
    """As "long" is, for both "longer" and "shorter"."""
    word = OPPOSITE_WORDS[word] if word in LOW_WORDS else word
    return "well" if word in ("better", "worse") else lemmas(word).get("ADJ", word)


def _definite(phrase: str) -> str:
    text = tagged(phrase, capitals=True)
    return f"the {phrase}" if has("@start @takes_the", text) else phrase


def _was(subject: str) -> str:
    text = tagged(subject, capitals=True)
    return "were" if has("@start {@plurals !@noun|@noun_phrase and|they}", text) else "was"


FORMS: dict[str, Callable[[str], str]] = {
    "base": _base,
    "past": _verb("VBD"),
    "participle": _verb("VBN"),
    "plural": _last_word(_plural),
    "singular": _last_word(_singular),
    "positive": _positive,
    "the": _definite,
    "was": _was,
    "or_people": lambda things: things if things not in ("", "those") else "people",
    "lower": str.lower,
}
