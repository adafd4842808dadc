"""A question's structure, whatever it is about: its word order, its subject and its lists.

All text here is in lower case.
"""

import re

from pipeline import lexicon
from pipeline.programs.context import has
from pipeline.programs.ellipsis import YEAR
from pipeline.programs.phrases import LEAST, LESS, MORE, MOST, listed, trimmed

_ASIDE = (
    r",? ?\b(?:according to|based on|in) the (?:passage|text|article|report|paragraph)\b,?"
    r"|^(?:please |(?:can|could) you (?:please )?)"
)
_FRONTED = r"in|from|between|during|over|at|by|for|across|among|of|out of|compared (?:to|with)"
_COMMAND = r"calculate|compute|determine|find|give(?: me)?|state|tell me|work out"
_AUXILIARY = "did|does|do|was|were|is|are|has|have|had"
# Each turns one way of asking into the one that the table of kinds reads, in this order.
_RESTATEMENTS = (
    (_ASIDE, " "),
    (r"^what's", "what is"),
    (rf"^(how (?:many|much) (?:\w+ )?(?:{MORE}|{LESS})\b(?!.* than ).+) then ", r"\1 than "),
    (r"^of the (\w+)(?: listed)?, which (?=is|are|was|were)(?!.* or )", r"which \1 "),
    (rf"^(?:{_COMMAND}) (?=how |wh)", ""),
    (rf"^(?:{_COMMAND}) (?=the |\w+'s )", "what is "),
    (r"^(?:name|identify) the (\w+) (?:that|who|which) ", r"which \1 "),
    (r"^(?:name|identify) the (\w+) with ", r"which \1 had "),
    (r"^(?:add(?: up| together)?|sum(?: up)?|total(?: up)?) (?=.* and )", "what is the sum of "),
    (r"^subtract (.+) from (.+)", r"what is the difference between \2 and \1"),
    # Options that come before what is asked of them
    (r"^(?:of|between|out of) ([^,]+) and ([^,]+), ((?:which|who)\b(?!.* or ).+)", r"\3, \1 or \2"),
    (
        r"^which of (?!the (?:following|two|\d)|these)(.+?) (?:and|or) (.+?) "
        rf"((?:{_AUXILIARY}|\w+ed|won|got|made|sold|took|came) (?!.* or ).+)",
        r"which \3, \1 or \2",
    ),
    (r"^(?:altogether|in total|in all|combined), (.+ and .+)", r"\1 combined"),
    (r"( and .+) (?:between them|in all)$", r"\1 combined"),
    # A comparison whose second side comes first
    (
        rf"^(how (?:many|much)(?: \w+)? (?:{MORE}|{LESS})) (than .+?) ((?:{_AUXILIARY}) .+)",
        r"\1 \3 \2",
    ),
    # Two ranks of one thing
    (rf"\bthe ({MOST}|{LEAST}) and (?:the )?({MOST}|{LEAST}) (.+)", r"the \1 \3 and the \2 \3"),
    # Words that come before the question word
    (rf"^((?:{_FRONTED}) [^,]*\d[^,]*), ((?:by )?(?:how much|what)\b(?!.* or ).+)", r"\2 \1"),
    (
        r"^(?!how |wh)(.+) (by (?:how (?:many|much)|what)(?: \w+)?)( (?:from|between) .+)",
        r"\2 did \1\3",
    ),
    (r"^what (?:is|was) the (total |combined )?number of (?!.*\bdifference\b)", r"how many \1"),
)


def restated(question: str) -> str:
    for wording, usual in _RESTATEMENTS:
        question = re.sub(wording, usual, question).strip()
    return question


def split_subject(clause: str) -> tuple[str, str]:
    """What follows "did" is a subject, and then a verb in its base form with the rest."""
    said = clause.split()
    for at, word in enumerate(said[1:], 1):
        follows_a_noun = said[at - 1] not in lexicon.FUNCTION_WORDS
        if follows_a_noun and lexicon.lemmas(word).get("VERB") == word:
            return " ".join(said[:at]), " ".join(said[at:])
    return clause, ""


def conjuncts(phrase: str) -> list[str]:
    """Each item of a list, with the words that the items share.

    "Votes for Silva and Costa" gives "votes for Silva" and "votes for Costa".
    """
    if not has("between|from", phrase):  # where two years are a range
        phrase = re.sub(rf"({YEAR}),? and (?={YEAR})", r"\1, ", phrase)
    if done := re.fullmatch(r"(.*?)\b(?:did|does|do) (.+ and .+)", phrase):
        *doers, last = listed(done[2])
        last, rest = split_subject(last)
        if doers and rest and not split_subject(doers[0])[1]:
            tail = trimmed(rest.partition(" ")[2])
            return [f"{done[1]}{trimmed(doer)} {tail}".strip() for doer in (*doers, last)]
    first, *others = listed(phrase) or [""]
    shared = re.match(r".+ (?:of|for|in|from|by|at|to|on) (?!the (?:age|total))", trimmed(first))
    if not shared or any(re.search(r"\w (?:of|for|from|by) ", other) for other in others):
        return [first, *others]
    bare = (re.sub(r"^(?:of|for|in|from|by|at|to|on) ", "", other.strip()) for other in others)
    return [first, *(shared[0] + other for other in bare)]
