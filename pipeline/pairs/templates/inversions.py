"""A question turned round, which needs the same `find`s for the other answer."""

import re
from dataclasses import replace

from model.core.language import Node
from pipeline.pairs.partners import TiedPartner
from pipeline.programs.context import Rejected
from pipeline.programs.kinds import by_kind
from pipeline.superlatives import OPPOSITE_MODULES, OPPOSITE_WORDS

_OPPOSITES = OPPOSITE_WORDS | {"earlier": "later", "later": "earlier", "second": "first"}
_OPPOSITES |= {"more": "less", "less": "more", "fewer": "more", "greater": "smaller"}
_CUE = re.compile(rf"\b(?:{'|'.join(_OPPOSITES)})\b(?! than| or\b| half| quarter)")
_COUNTED = re.compile(r"\bless(?=(?: \w+)?? (?:\w+[^s]s|people|men|women)\b)")


def inverted(node: Node) -> Node:
    """The program with each rank's opposite."""
    module = OPPOSITE_MODULES.get(node.module, node.module)
    return replace(node, module=module, children=tuple(map(inverted, node.children)))


def comparison_inverted(question: str, program: Node) -> list[TiedPartner]:
    """Written only where the program rules read it as the same options, the other way round."""
    cue = _CUE.search(question)
    if not cue or "-compare-" not in program.shape:
        return []
    opposite = _COUNTED.sub("fewer", _OPPOSITES[cue[0]] + question[cue.end() :], 1)
    text = re.sub(r"(?<=there )less", "fewer", question[: cue.start()] + opposite)
    try:
        _, theirs = by_kind(text)
    except Rejected:
        return []
    if theirs.finds() != program.finds() or theirs.shape == program.shape:
        return []
    return [TiedPartner("inversion", text, theirs, tuple((at, at) for at, _ in program.finds()))]
