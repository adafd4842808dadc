"""A text as the matcher sees it: for each word or part of speech, the places that have it.

A set of places is an integer, whose bit `n` stands for the place before token `n`.
"""

import re
from collections import defaultdict
from functools import lru_cache

from model.core.text import tidy
from pipeline.english.lexicon import FUNCTION_WORDS, inflect, is_gerund, is_past, is_plural, lemmas

_TOKEN = re.compile(r"n't\b|'s\b|\w+?(?=n't\b)|\d+(?:[.,]\d+)+|\w+|\S", re.IGNORECASE)
# These end a word, as a space does. Any other neighbour joins it, as in "45-yard" and "U.S.".
_SEPARATE = {",", ":", ";", "?", "'s", "'", "n't", '"', ")", "%", "."}
_CLOSED = FUNCTION_WORDS | frozenset(
    "than many much but if either neither nor what how why more less fewer most least there not "
    "no versus compared him them first second third last next being".split()
)
_OPEN = {"NOUN": "@noun", "ADJ": "@adjective", "ADV": "@adverb"}
TAGS = {
    *_OPEN.values(),
    *("@verb", "@present", "@past", "@participle", "@gerund"),  # sing, sings, sang, sung, singing
    *("@word", "@name", "@plural", "@numeral", "@year"),
    "@small",  # a numeral of up to three characters
    "@joined",  # no space parts it from the next token
    *("@same", "@same_as_first", "@same_as_last"),  # see `Text.beside`
}


class Text:
    def __init__(self, source: str, capitals: bool = False) -> None:
        """With `capitals`, a capital letter marks a name. Without, letter case changes nothing."""
        self.source = tidy(source)
        self.tokens = list(_TOKEN.finditer(self.source))
        self.size = len(self.tokens)
        self.everywhere = (2 << self.size) - 1
        self.places: dict[str, int] = defaultdict(int)
        self.remembered: dict[tuple[int, int], int] = {}  # by a pattern's id and its starts
        self._unions: dict[frozenset[str], int] = {}
        capitals = capitals and not (self.source.isupper() or self.source.islower())
        for at, token in enumerate(self.tokens):
            for key in _keys(
                token[0] if capitals else token[0].lower(), self._joins_next(at), capitals
            ):
                self.places[key] |= 1 << at

    def having(self, keys: frozenset[str]) -> int:
        if (union := self._unions.get(keys)) is None:
            union = 0
            for key in self.places.keys() & keys:
                union |= self.places[key]
            self._unions[keys] = union
        return union

    def beside(self, other: str) -> "Text":
        """Marks the words that another text has too."""
        said = tokens(other)
        echoes = {"@same": said, "@same_as_first": said[:1], "@same_as_last": said[-1:]}
        self.places |= {tag: self.having(frozenset(words)) for tag, words in echoes.items()}
        return self

    def between(self, start: int, end: int) -> str:
        """These tokens, as they were written."""
        if start == end:
            return ""
        return self.source[self.tokens[start].start() : self.tokens[end - 1].end()]

    def _joins_next(self, at: int) -> bool:
        token, following = self.tokens[at], self.tokens[at + 1 : at + 3]
        if not following or token.end() < following[0].start() or token[0] in ",:;?":
            return False
        initial = following[0][0] == "." and len(token[0]) == 1
        return initial or following[0][0].lower() not in _SEPARATE


@lru_cache(maxsize=256)
def tagged(source: str, capitals: bool = False) -> Text:
    return Text(source, capitals)


def tokens(source: str) -> list[str]:
    return _TOKEN.findall(source.lower())


@lru_cache(maxsize=2**16)
def _keys(word: str, joined: bool, capitals: bool) -> set[str]:
    """The word, its dictionary forms after a "~", and all the parts of speech that it can be."""
    lower, known = word.lower(), lemmas(word)
    keys = {lower, "@word", *(f"~{lemma}" for lemma in (lower, *known.values()))}
    if word.isdigit() and len(word) == 4 and "1000" <= word < "2100":
        keys.add("@year")
    if word.replace(",", "").replace(".", "").isdigit():
        keys |= {"@numeral", "@small"} if len(word) < 4 else {"@numeral"}
    if joined:
        return keys | {"@joined"}
    if "@numeral" in keys or not word[0].isalnum() or lower in _CLOSED or lower == "n't":
        return keys
    if is_plural(lower) or (word[:-1].isupper() and word[-1] == "s" and len(word) > 2):
        keys.add("@plural")
    if word != lower:
        return keys | {"@name", "@noun"}
    if not known:
        return keys | (
            {"@past", "@participle"}
            if is_past(word)
            else {"@noun"}
            if capitals
            else {"@name", "@noun"}
        )
    keys |= {_OPEN[tag] for tag in known if tag in _OPEN}
    if "VERB" in known:
        form = "@gerund" if is_gerund(word) else "@past" if is_past(word) else "@present"
        keys.add("@verb" if known["VERB"] == word else form)
        if inflect(known["VERB"], "VBN") == word:
            keys.add("@participle")
    return keys
