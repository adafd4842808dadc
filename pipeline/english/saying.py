"""Saying a plain question about a phrase. phrases.toml words it, and the kinds read it back."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from model.core.language import Node, call, find
from pipeline.english.lexicon import inflect, is_plural, lemmas, table
from pipeline.english.operands import mention
from pipeline.english.patterns import Slots
from pipeline.english.reading import read
from pipeline.english.rejected import Rejected
from pipeline.english.scales import LOW_WORDS, OPPOSITE_WORDS
from pipeline.english.table import Tables, filled
from pipeline.english.text import tagged
from pipeline.english.wording import has, match_any, split

MOST_WORDS = 30
_MOST_RESTATEMENTS = 7
# The section of the table that has each way to ask.
SECTIONS = {"amount": "figure", "when": "event", "which": "question", "how_many": "question"}
SECTIONS |= dict.fromkeys(("hub", "one", "count"), "things")
_OPENING = "@start {@preposition|} {how {many|much|}|what|when}"


class Said(NamedTuple):
    question: str
    program: Node  # with one `find`

    @property
    def argument(self) -> str:
        return self.program.finds()[0][1].argument


@lru_cache(maxsize=2**12)
def say(ask: str, phrase: str, tables: Tables, root: str = "", **more: str) -> Said | None:
    """None where no row knows the phrase, or the question would be taken for another.

    No question is better than a broken one. `root` is the module that its program must end in.
    """
    for _ in range(_MOST_RESTATEMENTS):
        row, slots = row_for(SECTIONS[ask], phrase, tables)
        if "means" not in row or len(phrase.split()) > MOST_WORDS:
            break
        phrase = filled(row["means"], slots, FORMS)
    if ask not in row or len(phrase.split()) > MOST_WORDS:
        return None
    question = filled(row[ask], {"what": "what"} | slots | more, FORMS).replace(" ?", "?")
    if ask == "amount" and has("@broken_amount", tagged(question, capitals=True)):
        return None
    with suppress(Rejected):
        program = _read_back(question, tables, root)
        named = [bool(node.argument) for _, node in program.finds()]
        if root in ("", program.module) and not program.children[1:] and named == [True]:
            return Said(question[0].upper() + question[1:], program)
    return None


def _read_back(question: str, tables: Tables, root: str) -> Node:
    """A partner teaches the parser, so it has the program of a real question in its words.

    Where those leave open whether to count, or to read a figure or a name, `root` decides.
    """
    try:
        frame = read(question, tables)
        if root != "find-num" or frame.kind.name not in ("span", "count_named"):
            return frame.program
    except Rejected as rejected:
        if not root or (root == "count" and str(rejected) != "count_or_figure"):
            raise
    return call(root, find(mention(split(_OPENING, question)[-1]).argument))


def row_for(section: str, phrase: str, tables: Tables) -> tuple[dict[str, Any], Slots]:
    """The first row that fits, and its slots. Both are empty where none does."""
    text = tagged(phrase.strip(" ,?"), capitals=True)
    asides = table("phrases")["aside"] if section != "question" else []
    of_plays = table("football")["phrases"].get(section, []) * ("football" in tables)
    for row in asides + of_plays + table("phrases")[section]:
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
