"""The entities that an argument mentions, by spaCy."""

import re
from functools import cache

import spacy
from spacy.language import Language
from spacy.matcher import PhraseMatcher

from model.core.errors import InputError, first_line
from model.core.mentions import find_dates, find_numbers, format_number
from model.core.text import STOP_WORDS, sentences, tokenize


def entities(arguments: list[str], passage: str, pipeline: str) -> list[tuple[str, ...]]:
    """Each argument's entities, by the spaCy pipeline named or else by the passage's names."""
    nlp = _load(pipeline)
    if pipeline:
        found = [{_bare(entity.text) for entity in doc.ents} for doc in nlp.pipe(arguments)]
        return [tuple(sorted(names - {""})) for names in found]
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    for name in _names(passage):
        # DROP's questions often lose the apostrophe: "Kitnas touchdown".
        matcher.add(name.removesuffix("s"), [nlp.make_doc(name), nlp.make_doc(f"{name}s")])
    found = [
        {nlp.vocab.strings[key] for key, _, _ in matcher(nlp.make_doc(argument))}
        | {format_number(number.value) for number in find_numbers(argument)}
        | {str(date.value) for date in find_dates(argument)}
        for argument in arguments
    ]
    return [tuple(sorted(names)) for names in found]


@cache
def _load(pipeline: str) -> Language:
    if not pipeline:
        return spacy.blank("en")
    try:
        nlp = spacy.load(pipeline)
    except OSError as error:
        raise InputError(f"spaCy pipeline '{pipeline}': {first_line(error)}") from error
    if not any("doc.ents" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        raise InputError(f"spaCy pipeline '{pipeline}': it has no component that finds entities")
    return nlp


def _names(passage: str) -> list[str]:
    """Words capitalised in mid-sentence, in lower case. "TD" and "QB" are not names."""
    names = {
        token.text.lower()
        for start, end in sentences(passage)
        for token in tokenize(passage[start:end])[1:]
        if token.text[0].isupper() and not (token.text.isupper() and len(token.text) <= 2)
    }
    return sorted(names - STOP_WORDS)


def _bare(entity: str) -> str:
    return re.sub(r"^the\b| ?'s?$", "", entity.lower()).strip()
