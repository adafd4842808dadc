"""Superlatives, the modules that they call for, and the opposite of each."""

from dataclasses import replace

from model.core.language import Node


def _scales(text: str) -> list[tuple[str, ...]]:
    return [tuple(pair.split("/")) for pair in text.split()]


# High end first. A word that stands in several pairs is inverted by the first.
SIZES = _scales(  # these all say the same
    "longest/shortest largest/smallest biggest/smallest greatest/smallest highest/lowest "
    "most/least most/fewest maximum/minimum farthest/nearest furthest/closest"
)
MEASURES = SIZES + _scales(  # the high end is the largest number
    "tallest/shortest deepest/shallowest heaviest/lightest oldest/youngest hottest/coldest "
    "warmest/coolest richest/poorest"
)
_SCALES = MEASURES + _scales(
    "lengthiest/briefest widest/narrowest eldest/youngest fastest/slowest quickest/slowest "
    "wettest/driest wealthiest/poorest strongest/weakest costliest/cheapest best/worst "
    # DROP's writers use a comparative where there are only two.
    "latest/earliest longer/shorter larger/smaller bigger/smaller higher/lower"
)
HIGH_WORDS = frozenset(high for high, _ in _SCALES)
LOW_WORDS = frozenset(low for _, low in _SCALES)
OPPOSITE_WORDS = {
    word: other for pair in reversed(_SCALES) for word, other in (pair, pair[::-1])
} | {"first": "last", "last": "first", "final": "first"}

CLASSES = {  # for wordings
    "most": "|".join([*(high for high, _ in MEASURES), "top"]),
    "least": "|".join(low for _, low in MEASURES),
    "scale_word": "|".join(sorted(HIGH_WORDS | LOW_WORDS)),
}

OPPOSITE_MODULES = {
    "find-max-num": "find-min-num",
    "find-second-max-num": "find-second-min-num",
    "find-first": "find-last",
}
OPPOSITE_MODULES |= {low: high for high, low in OPPOSITE_MODULES.items()}


def inverted(node: Node) -> Node:
    """The program with each rank's opposite."""
    module = OPPOSITE_MODULES.get(node.module, node.module)
    return replace(node, module=module, children=tuple(map(inverted, node.children)))
