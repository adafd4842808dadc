"""Superlatives, the modules that they call for, and the opposite of each."""

import re

# High end first. A word that stands in several pairs is inverted by the first.
_SCALES = [
    tuple(pair.split("/"))
    for pair in (
        "longest/shortest largest/smallest biggest/smallest greatest/smallest highest/lowest "
        "most/least most/fewest maximum/minimum farthest/nearest furthest/closest "
        "lengthiest/briefest tallest/shortest deepest/shallowest widest/narrowest "
        "heaviest/lightest oldest/youngest eldest/youngest fastest/slowest quickest/slowest "
        "hottest/coldest warmest/coolest wettest/driest richest/poorest wealthiest/poorest "
        "strongest/weakest costliest/cheapest best/worst latest/earliest "
        # DROP's writers use a comparative where there are only two.
        "longer/shorter larger/smaller bigger/smaller higher/lower"
    ).split()
]
HIGH_WORDS = frozenset(high for high, _ in _SCALES)
LOW_WORDS = frozenset(low for _, low in _SCALES)
OPPOSITE_WORDS = {
    word: other for pair in reversed(_SCALES) for word, other in (pair, pair[::-1])
} | {"first": "last", "last": "first", "final": "first"}

OPPOSITE_MODULES = {
    "find-max-num": "find-min-num",
    "find-second-max-num": "find-second-min-num",
    "find-first": "find-last",
}
OPPOSITE_MODULES |= {low: high for high, low in OPPOSITE_MODULES.items()}

# Neither "at least 30" nor "longer than 30" ranks anything, and nor does "first half".
BY_SIZE = re.compile(
    rf"(?<!\bat )\b(?:{'|'.join(sorted(HIGH_WORDS | LOW_WORDS))})\b(?! than\b)", re.IGNORECASE
)
BY_ORDER = re.compile(
    r"\b(?:first|last|final)\b(?![ -](?:two )?(?:half|quarter|period|down|and|or)s?\b)",
    re.IGNORECASE,
)
