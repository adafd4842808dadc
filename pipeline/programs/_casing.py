"""Giving a program that was made in lower case the capitals of its question."""

import re
from dataclasses import replace

from model.core.language import Node


def in_case_of(question: str, program: Node) -> Node:
    children = tuple(in_case_of(question, child) for child in program.children)
    return replace(program, children=children, argument=_as_written(program.argument, question))


def _as_written(phrase: str, question: str) -> str:
    """As the question has the whole phrase, or else each word, in lower case if it has both."""
    if found := re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", question, re.IGNORECASE):
        return found[0]
    written = {word.lower(): word for word in sorted(re.findall(r"\w+", question))}
    return re.sub(r"\w+", lambda word: written.get(word[0], word[0]), phrase)
