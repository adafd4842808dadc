"""Words and sentences, located by character offsets."""

import hashlib
import re
from collections.abc import Callable
from functools import lru_cache
from html import unescape
from typing import NamedTuple
from unicodedata import category, normalize

import snowballstemmer

Span = tuple[int, int]  # half-open
Stemmer = Callable[[str], str]

ARTICLES = frozenset({"a", "an", "the"})
STOP_WORDS = ARTICLES | frozenset(
    "about after and are as at be been before being by did do does for from had has have he her "
    "his how in into is it its of on or s she than that their there they this to was were what "
    "when where which who with".split()
)

_PLAIN = dict(zip("\u2018\u2019\u201c\u201d\u00a0\u202f\u2009", "''\"\"   ", strict=True))
# HTML entities stay whole, or "&#160;" would be read as the number 160.
_TOKEN = re.compile(r"&#?\w{1,8};|[0-9]+(?:,[0-9]{3}(?![0-9]))*(?:\.[0-9]+)?\w*|\w+|\S")
ENTITY = re.compile(r"&#?\w{1,8};")
_WORD = re.compile(r"\w(?:[\w\u0300-\u036f\u00ad]|'(?!s\b)\w)*", re.IGNORECASE)
# A full stop after an initial or a title ends no sentence.
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Dr|St|Jr|Sr|Lt|No|vs))(?<!\b(?:Mrs|Gen|Col))"
    r"[.!?][\"')]*\s+(?=[\"'(]?[A-Z0-9])"
)
NUMBERED = "version|release|edition|section|clause|chapter|rule|article|paragraph|table|figure"
# A numeral that is part of a name. Money has a code before it, and an amount has a unit after it.
_LABEL = re.compile(
    rf"\b(?:v|(?i:{NUMBERED})s? |(?!(?:[A-Z]{{2}}[DRPYF]|Rs|About|Only|Over|The|An?|At|In|Of) )"
    r"[a-z]?[A-Z][\w+#]*[ -])(\d+\.\d+|0\d+)(?!\w|[.,]\d| ?%| (?:per|thousand|[a-z]+illion))"
)


class Token(NamedTuple):
    text: str
    start: int
    end: int


def plain(text: str) -> str:
    """Straighten quotes and spaces, one character for one, so that offsets still hold."""
    for odd, usual in _PLAIN.items():  # many times quicker than `translate`
        text = text.replace(odd, usual)
    return text


def tidy(text: str) -> str:
    """`plain`, with runs of white space collapsed: for text that no offset points into."""
    return " ".join(plain(text).split())


def passage_identity(text: str) -> str:
    """The same for two copies of a passage that differ in case, spacing or Unicode form."""
    folded = normalize("NFKC", normalize("NFKC", plain(unescape(text))).casefold())
    unseen = {ord(char): None for char in set(folded) if char.isspace() or category(char) == "Cf"}
    return hashlib.sha256(folded.translate(unseen).encode()).hexdigest()[:16]


def states(text: str, phrase: str) -> bool:
    """Whether the text has the phrase as it is written, and not inside a word or a number."""
    text, phrase = tidy(text), tidy(phrase)
    whole = rf"(?<!\w)(?<!\d[.,]){re.escape(phrase)}(?!\w|[.,]\d)"
    return phrase in text and bool(re.search(whole, text))


def labels(text: str) -> list[str]:
    """The numerals that name a thing, so that their zeros matter: Python 3.10, Agent 007."""
    return _LABEL.findall(tidy(text))


def tokenize(text: str) -> list[Token]:
    return [Token(match[0], *match.span()) for match in _TOKEN.finditer(plain(text))]


def words(text: str) -> list[Token]:
    """The tokens that are not punctuation, in lower case."""
    return [
        token._replace(text=token.text.lower())
        for token in tokenize(text)
        if token.text[0].isalnum()
    ]


def whole_words(text: str, spans: list[Span]) -> list[Span]:
    """Ordered spans, grown until none cuts a word, and joined where they then meet.

    Tokens split a word at an accent written as a mark or an entity, and at "O'Neil"'s apostrophe.
    """
    lettered = ENTITY.sub(lambda m: "a" * len(m[0]) if unescape(m[0]).isalpha() else m[0], text)
    whole = [match.span() for match in _WORD.finditer(plain(lettered))]
    grown: list[Span] = []
    for start, end in spans:
        start = next((first for first, last in whole if first < start < last), start)
        end = next((last for first, last in whole if first < end < last), end)
        grown.append((grown.pop()[0] if grown and start < grown[-1][1] else start, end))
    return grown


def sentences(text: str) -> list[Span]:
    """Spans that tile the text."""
    starts = [0, *(match.end() for match in _SENTENCE_END.finditer(plain(text)))]
    return list(zip(starts, [*starts[1:], len(text)], strict=True))


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    """What an English word's inflections have in common, for matching only."""
    return snowballstemmer.stemmer("english").stemWord(word.lower())


def content_stems(text: str, stem: Stemmer = stem) -> set[str]:
    return {stem(word.text) for word in words(text) if word.text not in STOP_WORDS}


def occurrences(phrase: str, passage_words: list[Token]) -> list[Span]:
    """Where a phrase stands, whatever its case, punctuation and articles."""
    wanted = [word.text for word in words(phrase) if word.text not in ARTICLES]
    if not wanted:
        return []
    content = [word for word in passage_words if word.text not in ARTICLES]
    texts = [word.text for word in content]
    return [
        (content[index].start, content[index + len(wanted) - 1].end)
        for index, text in enumerate(texts)
        if text == wanted[0] and texts[index : index + len(wanted)] == wanted
    ]
