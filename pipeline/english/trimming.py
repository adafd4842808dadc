"""Cutting a stretch of a question down to an argument.

These are regular expressions because practice questions trim passages' text with them too,
character by character.
"""

import re

_FILLER = re.compile(
    r"\b(?:in|of|during|for|throughout) (?:the|this) (?:entire |whole )?(?:game|match)\b"
    r"|\b(?:in )?total\b|\bcombined\b|(?<!living )\b(?:all? ?)?together\b"
    r"|,? \bin terms of percentage\b,?"
    r"|\b(?:according to|from|in) the census\b",
    re.IGNORECASE,
)
# "Group A" ends in a letter, and not in an article.
_LETTERED = "group class type plan team company division section serie series vitamin".split()
_EDGE_WORD = (
    "the|an|of|in|on|for|by|to|with|and|did|does|do|was|were|is|are|had|has|have|there|that|it|"
    + "".join(f"(?<!{label} )" for label in _LETTERED)
    + "a"
)
_EDGE = rf"(?:[\s,:;?]|\b(?:{_EDGE_WORD})(?![\w.'-]))+"
_EDGES = rf"^{_EDGE}|(?<![\w'-])(?<!\.(?=\w)){_EDGE}$|[\s,:;?]+$"


def trimmed(text: str, keep_capitals: bool = False) -> str:
    """Without fillers, and without the function words and punctuation at either end."""
    text = " ".join(_FILLER.sub(" ", text).split())
    return re.sub(_EDGES, "", text, flags=0 if keep_capitals else re.IGNORECASE).strip()
