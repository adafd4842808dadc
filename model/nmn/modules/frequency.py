"""Modules that pick the name that a set holds most often, such as the kicker of the most goals."""

from functools import lru_cache

import torch

from model.core.text import Span
from model.encoding.features import PassagePieces
from model.nmn.exact import sets
from model.nmn.exact.attention import Attention, Members
from model.nmn.modules.assembly import Modules
from model.nmn.modules.calls import Calls
from model.nmn.modules.registry import register


@register("find-most-frequent", most=True)
@register("find-least-frequent", most=False)
def by_frequency(modules: Modules, calls: Calls, attention: Attention, most: bool) -> Members:
    members = attention.members()
    mentions = calls.per_wordpiece(lambda passage: _mentions(passage)[0]).clamp(min=0)  # [n, T]
    names = calls.per_wordpiece(lambda passage: _mentions(passage)[1]).clamp(min=0)  # [n, T]
    # A mention is as sure as its surest wordpiece, and its chance is put on its first.
    chances = members.log.exp() * calls.mask
    present = torch.zeros_like(chances).scatter_reduce(1, mentions, chances, "amax")
    return members.narrowed(sets.log_commonest(present, names, most).gather(1, names))


@lru_cache(maxsize=1024)
def _mentions(passage: PassagePieces) -> tuple[list[int], list[int]]:
    """For each wordpiece, the first one of its mention, and a number for the name.

    A mention is a word, or capitalised words in a row. Its last word is its name, so that "kicker
    John Kasay" and a later "Kasay" are one man.
    """
    text, firsts = passage.text, list[int]()
    last_words: dict[int, Span] = {}
    for at, word in enumerate(passage.words):
        before = passage.words[max(at - 1, 0)]
        capitals = all(text[slice(*span)][:1].isupper() for span in (before, word))
        firsts.append(firsts[-1] if at and (word == before or capitals) else at)
        last_words[firsts[-1]] = word
    numbers: dict[str, int] = {}
    names = (text[slice(*last_words[first])].lower() for first in firsts)
    return firsts, [numbers.setdefault(name, len(numbers)) for name in names]
