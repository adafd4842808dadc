"""The paper's templates."""

import re
from collections.abc import Iterator

from model.core.language import Node, call, find
from pipeline.english.partner import TiedPartner
from pipeline.english.scales import OPPOSITE_WORDS, inverted

# The paper's eight families. Minimum and "earlier" variants belong to the same family.
_COUNTS = ("count(find)", "count(filter(find))")
_EXTREMES = (
    "find-num(find-max-num(find))",
    "find-num(find-max-num(filter(find)))",
    "spans(project(find-max-num(find)))",
    "spans(project(find-max-num(filter(find))))",
)
_DATES = ("spans(date-compare-gt(find, find))", "time-diff(find, find)")
_TIME_OPENING = r"(?:(?:the )?(?:year|date)(?: (?:when|that|of))?|when)(?: (?:did|was|were))?"
_SUPERLATIVE = re.compile(
    r"(?<!\bat )\b(?:longest|shortest|largest|smallest|biggest|highest|lowest|most|least|farthest"
    r"|nearest|maximum|minimum)\b",
    re.IGNORECASE,
)
_RANKED = re.compile(r"\b(?:second|third|2nd|3rd)[ -](?:longest|shortest)", re.IGNORECASE)
# An event noun that ends its phrase: "pass" in "touchdown pass", but not "touchdown".
_NOUN = "(?:touchdown|TD|goal|pass|run|catch|reception|return|interception|score|play|kick|rush)"
_HEAD_NOUN = re.compile(rf"\b{_NOUN}\b(?! {_NOUN}(?:e?s)?\b)", re.IGNORECASE)
_PLURAL_NOUN = re.compile(rf"\b{_NOUN}e?s\b", re.IGNORECASE)


def paper_partners(question: str, program: Node) -> Iterator[TiedPartner]:
    family = program.shape.replace("-min-", "-max-").replace("-lt", "-gt")
    if family not in _COUNTS + _EXTREMES + _DATES or _RANKED.search(question):
        return
    for at, node in program.finds():
        if not node.argument:
            continue
        ties = ((at, 0),)  # a partner's `find` is its first node
        if family in _DATES:
            event = _without("the", _without(_TIME_OPENING, node.argument))
            text = f"When did the {event}?"
            yield TiedPartner("when", text, call("find-date", find(event)), ties)
        else:
            events = _plural(_without("the", node.argument))
            yield TiedPartner("hub", f"What were the {events}?", call("spans", find(events)), ties)
    if family in _EXTREMES and len(_SUPERLATIVE.findall(question)) == 1:
        text = _SUPERLATIVE.sub(lambda match: OPPOSITE_WORDS[match[0].lower()], question)
        yield TiedPartner("inversion", text, inverted(program), ((0, 0),))


def _without(opening: str, text: str) -> str:
    return re.sub(rf"^{opening} ", "", text, flags=re.IGNORECASE)


def _plural(events: str) -> str:
    if _PLURAL_NOUN.search(events):
        return events
    return _HEAD_NOUN.sub(
        lambda noun: noun[0] + ("es" if noun[0].lower().endswith(("s", "h")) else "s"), events, 1
    )
