"""Passages that are one text, apart from small edits."""

import re
from collections.abc import Container, Iterable
from difflib import SequenceMatcher
from html import unescape
from unicodedata import normalize

from model.core.text import passage_identity, tidy

ALIKE = 0.9  # the share of their words that two copies have in common
END_WORDS = 8  # one edit leaves either the first or the last of these as they were
_UNSEEN = re.compile(r"\[\d{1,3}\]|[\u0300-\u036f\u00ad\u200b'\u2019]|(?<=\d),(?=\d{3})")
_WORD = re.compile(r"(?:(?<!\S)[-\u2212])?\d+(?:\.\d+)?|[^\W\d_]+")


def first_copies(texts: Iterable[str]) -> dict[str, str]:
    """For each text, the first in sorted order of its copies, tidied.

    Copies may differ in case, spacing, punctuation, accents and a few words, but in no number.
    """
    tidied = {text: tidy(text) for text in texts}
    earlier = {text: text for text in tidied.values()}

    def first(text: str) -> str:
        while earlier[text] != text:
            text = earlier[text]
        return text

    holders: dict[object, str] = {}
    for text in sorted(earlier):
        words = _words(text)
        numbers = " ".join(word for word in words if word[-1].isdigit())
        ends = " ".join(words[:END_WORDS]), " ".join(words[-END_WORDS:])
        same = [passage_identity(text), passage_identity(" ".join(words))]
        others = [holders.setdefault(key, text) for key in same] + [
            other
            for end in ends
            if (other := holders.setdefault((numbers, end), text)) != text
            and SequenceMatcher(None, words, _words(other)).quick_ratio() >= ALIKE
        ]
        firsts = {first(other) for other in (text, *others)}
        earlier |= dict.fromkeys(firsts, min(firsts))
    return {text: first(tidied[text]) for text in tidied}


def is_among(text: str, identities: Container[str]) -> bool:
    """Whether a run's stored identities hold the passage, with or without a final full stop."""
    bare = text.rstrip().rstrip(".")
    return any(passage_identity(form) in identities for form in (text, bare, f"{bare}."))


def _words(text: str) -> list[str]:
    return _WORD.findall(_UNSEEN.sub("", normalize("NFKD", unescape(text)).casefold())) or [text]
