"""The paper's six question families: programs from a question's wording alone."""

import re

from model.core.language import Node, call, find
from model.core.mentions import find_dates
from model.core.text import STOP_WORDS, tokenize, words
from pipeline.english.rejected import Rejected
from pipeline.paper.context import PERIOD, SUPERLATIVE_MODULES, Context, has

MAX_TOKENS_TO_DATE = 20

_SMALLER = "smaller|smallest|fewer|fewest|lower|lowest|less|least"
_LARGER = "larger|largest|more|most|bigger|higher|highest|greater"


def _date_comparison(text: str, context: Context) -> Node:
    lead, options = _options(text, context, "first|second|last|later")
    if not all(_near_a_date(option.argument, context.passage) for option in options):
        raise Rejected("event_far_from_dates")
    direction = "lt" if has("first|earlier|forst|firts", lead) else "gt"
    return call("spans", call(f"date-compare-{direction}", *options))


def _number_comparison(text: str, context: Context) -> Node:
    if context.says(r"first half|second half|quarters?|touchdowns?|field goals"):
        raise Rejected("football_comparison")
    if len(re.findall(r",(?![0-9])", context.question)) > 1:
        raise Rejected("not_two_options")
    lead, options = _options(text, context, "more|fewer|last|later|larger")
    for scope in (lead, text):
        for direction, cues in (("lt", _SMALLER), ("gt", _LARGER)):
            if has(cues, scope):
                return call("spans", call(f"num-compare-{direction}", *options))
    raise Rejected("no_direction")


def _year_difference(text: str, context: Context) -> Node:
    if not has("years (?:after the|passed between|was it (?:between|from)|did it.* from)", text):
        return call("time-diff-single", find(""))
    for form in ("between (.+?) and", "from (.+?) (?:and|to)", "after (.+?) (?:did|was)"):
        if match := re.search(rf"\b{form} (.+)", text, re.IGNORECASE):
            return call("time-diff", find(match[2]), find(match[1]))
    return call("time-diff", find(""), find(""))


def _yards(text: str, context: Context) -> Node:
    if has("second (?:longest|shortest)", text):
        raise Rejected("ranked_superlative")
    return call("find-num", _events(_after(text, 4), ranked=True))


def _count(text: str, context: Context) -> Node:
    return call("count", _events(_after(text, 2), ranked=False))


def _who(text: str, context: Context) -> Node:
    if context.says("more|less|most|least"):
        raise Rejected("who_with_quantity")
    lead = " ".join(text.split()[:3])
    return call("spans", call("project", _events(_after(text, 3), ranked=True), argument=lead))


# Each family's trigger, and its builder, which is given the question from the trigger on.
_FAMILIES = {
    "date_comparison": (
        "which happened|which event|what happened (?:first|second|later|last)"
        "|what event (?:happened|came)",
        _date_comparison,
    ),
    "year_difference": (
        "how many years (?:after the|did it|did the|passed between|was)",
        _year_difference,
    ),
    "number_comparison": (
        "were there (?:more|fewer)|which age group|which group",
        _number_comparison,
    ),
    "yards": ("how many yards was", _yards),
    "count": (
        "how many (?:field goals (?:did|were)|interceptions did|passes|rushing"
        "|touchdown passes did|touchdowns did the|touchdowns were scored)",
        _count,
    ),
    "who": ("which player scored|who (?:kicked|threw|scored|caught) the", _who),
}


def by_family(context: Context) -> tuple[str, Node]:
    """The first family that gives a program, and that program. The last tried names the reason."""
    rejected = Rejected("no_family_or_qdmr")
    for name, (trigger, build) in _FAMILIES.items():
        if match := re.search(trigger, context.question, re.IGNORECASE):
            try:
                return name, build(context.question[match.start() :].rstrip("?./ "), context)
            except Rejected as error:
                rejected = error
    raise rejected


def _after(text: str, skipped_words: int) -> str:
    return " ".join(text.split()[skipped_words:])


def _cut(pattern: str, text: str) -> tuple[str, str]:
    """The first match, and the text without it."""
    match = re.search(pattern, text, re.IGNORECASE)
    if not match:
        return "", text
    return match[0], " ".join(f"{text[: match.start()]} {text[match.end() :]}".split())


def _events(text: str, ranked: bool) -> Node:
    """`find`, under a filter for a period and a minimum or maximum for a superlative."""
    period, text = _cut(rf"\b(?:(?:in|of|during|after|before) )?{PERIOD}", text)
    superlative, text = _cut(r"\b(?:longest|shortest)\b", text) if ranked else ("", text)
    for filler in (r"^the\b", r"\b(?:of|in) the game$"):
        _, text = _cut(filler, text)
    if not words(text):
        raise Rejected("empty_argument")
    node = call("filter", find(text), argument=period) if period else find(text)
    return call(SUPERLATIVE_MODULES[superlative.lower()], node) if superlative else node


def _options(text: str, context: Context, cues: str) -> tuple[str, tuple[Node, Node]]:
    """The words before "A or B", and finds for (B, A), the order the paper stores."""
    if context.answer and not context.answer.spans:
        raise Rejected("answer_not_a_span")
    halves = re.split(r"\bor\b", text, flags=re.IGNORECASE)
    if len(halves) != 2:
        raise Rejected("not_two_options")
    boundary = re.search(r",(?![0-9])|:| -|- ", halves[0].rstrip(", ")) or re.search(
        rf"\b(?:{cues})\b", halves[0], re.IGNORECASE
    )
    if not boundary:
        raise Rejected("not_two_options")
    first, second = halves[0][boundary.end() :].strip(", "), halves[1].strip(", ")
    if not words(first) or not words(second):
        raise Rejected("empty_argument")
    return text[: boundary.end()], (find(second), find(first))


def _near_a_date(event: str, passage: str) -> bool:
    """Whether the tightest run of the event's words in the passage lies close to a date."""
    wanted = {word.text for word in words(event)} - STOP_WORDS
    tokens, dates = tokenize(passage), find_dates(passage)
    matches = [at for at, token in enumerate(tokens) if token.text.lower() in wanted]
    date_places = [
        at for at, token in enumerate(tokens) if any(d.start <= token.start < d.end for d in dates)
    ]
    if not matches or not date_places:
        return False
    size = min(len(wanted), len(matches))
    runs = (matches[at : at + size] for at in range(len(matches) - size + 1))
    tightest = min(runs, key=lambda run: run[-1] - run[0])
    distances = [min(abs(at - place) for place in date_places) for at in tightest]
    return sum(distances) / size <= MAX_TOKENS_TO_DATE
