"""Telling a whole phrase from a broken one, by the classes of its words.

A text becomes a string with a letter for each word, so that a grammar is a regular expression.
"""

import re

from pipeline.lexicon import (
    DETERMINERS,
    PREPOSITIONS,
    PRONOUNS,
    RELATIVES,
    is_gerund,
    is_past,
    is_plural,
    lemmas,
)

_CLOSED = {
    "D": DETERMINERS | {"no", "other", "any"},
    "P": PREPOSITIONS,
    "F": {"of"},
    "C": {"and", "or"},
    "R": RELATIVES,
    "p": PRONOUNS,
    "B": {"is", "are", "was", "were"},
    "O": {"did", "does", "do"},
    "H": {"had", "has", "have"},
    "T": {"there"},
    "s": {"percent"},  # it is counted as a plural is
    "n": {"someone"},
    "j": {"only", "first", "second", "third", "fourth", "last"},
    "r": {"up", "out", "alone", "together", "not", "also", "away", "back", "down"},
    "?": {"than", "many", "much", "but", "if", "either", "neither", "what", "how", "more", "less"},
}
_MOST_WORDS = 30  # a longer text fits no grammar, and could take very long to find that out
_CLASS_OF = {word: letter for letter, words in _CLOSED.items() for word in words}

# N name, n noun, x noun or verb, s plural, j adjective, d past, g gerund, v verb, # number, ' owner
_MODIFIERS = "[jN#nx'dg]*"
NOUN_PHRASE = f"D?{_MODIFIERS}(?:[Nsj]C?{_MODIFIERS})?[Nnxs]"
PLURAL_PHRASE = "D?[jNnx'dg]{0,4}(?:[Nnsj]C[jNnxd]*)?s"
PLACES = f"(?:(?:PF?|F)(?:{NOUN_PHRASE}#?|D?#)(?:C{NOUN_PHRASE})?)*"  # "of Vienna in 1683"


def classes(text: str) -> str:
    said = text.split()
    return "".join(map(_class, said)) if len(said) <= _MOST_WORDS else "?"


def fits(grammar: str, text: str) -> bool:
    return re.fullmatch(grammar, classes(text)) is not None


def split(grammar: str, text: str) -> tuple[str, ...] | None:
    """The words of each of the grammar's groups."""
    if not (match := re.fullmatch(grammar, classes(text))):
        return None
    spans = (match.span(group + 1) for group in range(match.re.groups))
    return tuple(" ".join(text.split()[slice(*span)]) for span in spans)


def definite(noun_phrase: str) -> str:
    return noun_phrase if fits("D.*|[Ns]*'.*", noun_phrase) else f"the {noun_phrase}"


def _class(word: str) -> str:
    if word[-1] in ",;:?":
        return "?"
    if word.endswith(("'s", "s'")):
        return "'"
    if word[0].isdigit() or word[0] == "$":
        return "s" if word.endswith("ers") else "j" if re.search(r"[a-z]", word) else "#"
    if letter := _CLASS_OF.get(word if word.isupper() else word.lower()):
        return letter
    known = lemmas(word)
    if not word.islower():
        return "s" if is_plural(word) else "N"
    if is_plural(word):
        return "s"
    if is_gerund(word):
        return "g"
    if is_past(word):
        return (
            "x" if "NOUN" in known and not word.endswith("ed") and word in known.values() else "d"
        )
    if "NOUN" in known or not known:
        return "x" if "VERB" in known else "n"
    return "j" if "ADJ" in known else "v" if "VERB" in known else "r"
