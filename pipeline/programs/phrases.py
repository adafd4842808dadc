"""From a stretch of a question to the subtree that finds it, or that gives its number."""

import re

from model.core.language import Node, call, find
from model.core.text import content_stems
from pipeline.programs.context import Rejected, has
from pipeline.superlatives import MEASURES

# A scoring play or turnover, which a game report mentions once for each time that it happens.
PLAY = (
    r"(?:(?:rushing|passing|running|receiving) )?(?:touch ?downs?|tds?|field ?goals?|fgs?)"
    r"(?: (?:pass(?:es)?|runs?|receptions?|catch(?:es)?|kicks?|throws?|plays?))?"
    r"|interceptions?|fumbles?|safet(?:y|ies)|(?:scoring|rushing|passing) (?:plays?|scores?)"
)
MOST = "|".join([*(high for high, _ in MEASURES), "top"])
LEAST = "|".join(low for _, low in MEASURES)
MORE = (
    "more|larger|bigger|higher|longer|greater|farther|further|older|taller|warmer|hotter|better"
    "|heavier|deeper|richer|dearer|costlier"
)
LESS = "less|lesser|fewer|smaller|lower|shorter|younger|colder|worse|lighter|poorer|cheaper"
FALL = r"(?:decreas|drop|declin|f[ae]ll|reduc|shr[iau]nk|go down)\w*"
RISE = r"(?:increas|gr[oe]w|r[io]se|chang|improv|go up)\w*"
NUMBER = r"\$?(?:\d[\d,]*(?:\.\d+)?|one|two|three|four|five|six|seven|eight|nine|ten)\b(?!/\d)"
NOT = r"(?:not|\w+n'?t(?<=n't)|(?:were|was|are|is|did|do|does)nt)"
# "Not the largest" and "didn't kick over 30" ask for what no one module gives.
NEGATED = (
    rf"{NOT} (?:\w+ )?(?:the )?(?:{MORE}|{LESS}|{MOST}|{LEAST}|first|second|last"
    "|over|under|above|below|between|within)"
)

_UNIT = r"(?: (?:thousand|[mb]illion))?(?:[- ]?(?:yards?|yds?|percent|%)(?: long| in length)?)?"
YEARS = (
    r"(?:1\d|20)\d\d (?:and|to) (?:1\d|20)\d\d(?! (?:\w+s|people|men)\b)"  # a time, and no bound
)
# After the "or" of a census's names for one group.
_SYNONYM = "(?i:(?<=hispanic or )latino|(?<=black or )african)"
_ORDINAL = "first|second|third|fourth|1st|2nd|3rd|4th|last|final|opening"
_PERIOD = (
    rf"\b(?:(?:in|of|during|after|before|by) )?(?:the )?(?:(?:{_ORDINAL})(?: (?:and|or) (?:the )?"
    rf"(?:{_ORDINAL}))?(?: two| three)?[ -](?:quarters?|half|period)|overtime|half ?time)\b"
)
# Each condition's numbers are its modules' bounds, in order.
_CONDITIONS = (
    (rf"(?:between|from) (?!{YEARS})({NUMBER}){_UNIT} ?(?:and|to|-) ?({NUMBER})", ("ge", "le")),
    (rf"(?:of )?({NUMBER}){_UNIT} or (?:{MORE}|over|above)", ("ge",)),
    (rf"(?:of )?({NUMBER}){_UNIT} or (?:{LESS}|under|below)", ("le",)),
    (rf"(?:of )?(?:at least|no (?:{LESS}) than) ({NUMBER})", ("ge",)),
    (rf"(?:of )?(?:at most|within|no (?:{MORE}) than) ({NUMBER})", ("le",)),
    (rf"(?:of )?(?:over|above|beyond|exceed\w*|(?:{MORE}) than) (?:the )?({NUMBER})", ("gt",)),
    (rf"(?:of )?(?:under|below|inside|(?:{LESS}) than) (?:the )?({NUMBER})", ("lt",)),
)
_SELECTORS = (
    (rf"(?:second|2nd)[ -](?:{MOST})", "find-second-max-num"),
    (rf"(?:second|2nd)[ -](?:{LEAST})", "find-second-min-num"),
    (MOST, "find-max-num"),
    (LEAST, "find-min-num"),
)
_PLAY_SELECTORS = (
    ("longer", "find-max-num"),
    ("shorter", "find-min-num"),
    ("first|1st|opening", "find-first"),
    ("second|2nd", "find-second"),
    ("last|final", "find-last"),
)
_LATER_PLACE = r"third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf)th|\d*(?:3rd|\dth)"
SEVERAL = "two|three|four|five|six|seven|eight|nine|ten|[2-9]|10"
_FEW = rf"(?:the )?(?P<size>{SEVERAL}) (?P<rank>{MOST}|{LEAST})"
_BEYOND_SECOND = (
    rf"(?:{_LATER_PLACE}|{SEVERAL})[ -](?:{MOST}|{LEAST})"
    rf"|top (?:{SEVERAL})|(?:{MOST}|{LEAST}) (?:two|three)"
)
_BEYOND_SECOND_PLAY = (
    "third|fourth|fifth|3rd|4th|5th|(?:first|last) (?:two|three|[23])"
    r"|(?:second|2nd|next)[ -](?:to[ -])?last|(?:first|last|final) (?:\S+ )?minutes?"
)
_FILLER = (
    r"\b(?:in|of|during|for|throughout) (?:the|this) (?:entire |whole )?(?:game|match)\b"
    r"|\b(?:in )?total\b|\bcombined\b|(?<!living )\b(?:all? ?)?together\b"
    r"|,? \bin terms of percentage\b,?"
    r"|\b(?:according to|from|in) the census\b"
)
# "Group A" ends in a letter, and not in an article.
_LETTERED = "group class type plan team company division section serie series vitamin".split()
_EDGE = (
    "the|an|of|in|on|for|by|to|with|and|did|does|do|was|were|is|are|had|has|have|there|that|it|"
    + "".join(f"(?<!{label} )" for label in _LETTERED)
    + "a"
)


def _cut(pattern: str, text: str) -> tuple[re.Match[str] | None, str]:
    """The first match of whole words, and the text without it."""
    match = re.search(rf"(?<!\w)(?:{pattern})(?!\w)", text, re.IGNORECASE)
    return match, f"{text[: match.start()]} {text[match.end() :]}" if match else text


def trimmed(text: str) -> str:
    """Without fillers, and without the function words and punctuation at either end."""
    text = " ".join(re.sub(_FILLER, " ", text, flags=re.IGNORECASE).split())
    edge = rf"(?:[\s,:;?]|\b(?:{_EDGE})(?![\w.'-]))+"
    return re.sub(rf"^{edge}|(?<![\w'-])(?<!\.(?=\w)){edge}$|[\s,:;?]+$", "", text).strip()


def mention(text: str) -> Node:
    if not content_stems(argument := trimmed(text)):
        raise Rejected("empty_argument")
    return find(argument)


def events(text: str, sibling: Node | None = None, plays: bool = True) -> Node:
    """`find`, under whichever of a period, a numeric condition and a rank the text names.

    "Than his shortest" leaves out what its `sibling` has said. Only `plays` have periods and an
    order.
    """
    if has(NEGATED, text):
        raise Rejected("negated")
    period, text = _cut(_PERIOD, text) if plays else (None, text)
    bounds: list[tuple[str, str]] = []
    for pattern, relations in _CONDITIONS:
        condition, text = _cut(pattern + _UNIT, text)
        if condition:
            bounds += zip(relations, condition.groups(), strict=True)
    few, text = _cut(_FEW, text)
    if has(_BEYOND_SECOND, text) or (plays and has(_BEYOND_SECOND_PLAY, text)):
        raise Rejected("rank_past_second")
    selector = None
    for pattern, module in (*_SELECTORS, *(_PLAY_SELECTORS if plays else ())):
        if not selector and has(rf"(?<!at )(?:{pattern})", text):
            selector, text = module, _cut(rf"(?:the )?(?:{pattern})", text)[1]
    node = mention(_completed(text, sibling) if sibling else text)
    if period:
        node = call("filter", node, argument=period[0])
    for relation, bound in bounds:
        node = call(f"filter-num-{relation}", node, call("question-num", argument=bound))
    if few:
        module = "filter-top-num" if has(MOST, few["rank"]) else "filter-bottom-num"
        node = call(module, node, call("question-num", argument=few["size"]))
    return call(selector, node) if selector else node


def listed(text: str) -> list[str]:
    """The items of "A, B and C". "Between 5 and 9" and "65 or older" are one item each."""
    bound = rf"(?:{MORE}|{LESS}|over|under|above|below)\b"
    joint = rf"(?<!\d) (?:and|or) (?!{bound}|{_SYNONYM})|,(?!\d)"
    after_number = r"(?<=\d) (?:and|or) (?=[A-Za-z]{3})(?!over|under|older|younger|more|less|above)"
    items = re.split(f"{joint}|{after_number}", text.replace("and/or", "or"))
    return [item for item in items if content_stems(trimmed(item))]


def amount(text: str, sibling: Node | None = None) -> Node:
    """A number that the passage states: the largest, if the text says so."""
    if has(_FEW, text):
        raise Rejected("total_of_unnamed_parts")
    if has(rf"(?<!at )(?:{MOST}|{LEAST})", text):
        return call("find-num", events(text, sibling, plays=False))
    return call("find-num", mention(text))


def amounts(items: list[str]) -> Node:
    """The sum of several stated numbers, as a Number."""
    *rest, last = items
    if len(rest) > 3:
        raise Rejected("too_many_addends")
    return call("num-sum", amounts(rest), amount(last)) if rest else amount(last)


def _completed(text: str, sibling: Node) -> str:
    said = sibling.finds()[0][1].argument
    text = _cut("his|her|their|its|one|ones", _cut("his|her|their|its", text)[1])[1]
    if not content_stems(trimmed(text)):
        return said
    play, _ = _cut(PLAY, said)
    return f"{trimmed(text)} {play[0]}" if play and not has(PLAY, text) else text
