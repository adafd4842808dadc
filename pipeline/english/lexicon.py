"""English words: our tables of them, and their forms by LemmInflect, which is imported on use."""

import re
import sys
import tomllib
from functools import cache
from importlib.resources import files
from types import ModuleType
from typing import Any

from model.core.text import stem


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "tables" / f"{name}.toml").read_text("utf-8"))


@cache
def members(choices: str) -> frozenset[str]:
    """Of a plain list, such as "@be|been"."""
    listed = [choice.strip() for choice in choices.split("|")]
    classes = (members(table("words")[name[1:]]) for name in listed if name[0] == "@")
    return frozenset(word for word in listed if word[0] != "@").union(*classes)


FUNCTION_WORDS = members("@function_word|@modal|@pronoun")


class _WithoutSpacy:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "spacy":
            raise ModuleNotFoundError(name)


@cache
def _lemminflect() -> ModuleType:
    """It would import spaCy, and so torch, for seconds, only to add methods to spaCy's tokens."""
    sys.meta_path.insert(0, finder := _WithoutSpacy())
    try:
        import lemminflect
    finally:
        sys.meta_path.remove(finder)
    return lemminflect


@cache
def lemmas(word: str) -> dict[str, str]:
    """A word's dictionary form under each part of speech that it can be: NOUN, VERB, ADJ, ADV."""
    return {tag: forms[0] for tag, forms in _lemminflect().getAllLemmas(word.lower()).items()}


@cache
def inflect(lemma: str, tag: str) -> str:
    """The form that a Penn Treebank tag names, such as NNS or VBD."""
    return next(iter(_lemminflect().getInflection(lemma, tag)), lemma)


@cache
def root(word: str) -> str:
    """What a word shares with its inflections and close derivations: "fell" with "falling"."""
    known = lemmas(word)
    stemmed = stem(known.get("VERB") or known.get("NOUN") or word)
    return re.sub(r"(?<=.{4}t)ion$", "", stemmed)  # Snowball leaves "creation" apart from "create"


def is_plural(word: str) -> bool:
    word, known = word.lower(), lemmas(word)
    if word in ("people", "police", "personnel"):
        return True
    if known:
        return known.get("NOUN", word) != word
    return word.endswith("s") and not word.endswith(("ss", "us", "is", "'s"))


def is_past(word: str) -> bool:
    """Whether a word can be a past tense or a past participle, and is not mainly a noun."""
    word, known = word.lower(), lemmas(word)
    if not known:
        return word.endswith("ed")
    verb = known.get("VERB", word)
    return verb != word and not word.endswith(("s", "ing"))


def is_gerund(word: str) -> bool:
    return word.endswith("ing") and lemmas(word).get("VERB", word.lower()) != word.lower()
