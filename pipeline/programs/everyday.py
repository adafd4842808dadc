"""Kinds of question that are told by their construction, whatever they are about."""

import re
from dataclasses import replace

from model.core.language import Node, call
from pipeline.programs.clauses import conjuncts, split_subject
from pipeline.programs.context import Kind, Match, Rejected, has
from pipeline.programs.ellipsis import YEAR, completed_without_case
from pipeline.programs.options import compare
from pipeline.programs.phrases import (
    FALL,
    LEAST,
    LESS,
    MORE,
    MOST,
    PLAY,
    RISE,
    SEVERAL,
    amount,
    amounts,
    events,
    trimmed,
)

# "What was the ...", where a noun then names the operation.
_WHAT_WAS = r"^(?:what|how (?:much|big|large|high|great|wide)) (?:is|was|are|were) (?:the )?"
_BY_HOW_MUCH = r"^(?:by )?(?:how (?:many|much)|what(?= margin| amount))(?P<unit>(?: [\w-]+){0,3}?)"
_PERIODS = r"(?:from|between) (?P<start>.+?) (?:to|and) (?P<end>.+)"
_IN_PERCENT = r"(?:percent(?:age)?|per cent)\b(?! points?)"
_AHEAD = r"beat|defeat|lead|top|exceed|surpass|edge|out[a-z]{3,}|win (?:over|against)|\w+ ahead of"
_BEHIND = r"trail|lose to|lag(?: behind)?|\w+ behind|\w+ short of"
# Nouns whose value is a number, where "the largest city" would be a name.
QUANTITY = (
    r"(?:amount|number|total|score|price|cost|value|revenue|profit|income|sale|turnover|loss|wage"
    r"|salary|budget|turnout|attendance|population|rate|temperature|speed|height|weight|distance"
    r"|donation|payment|margin|sum|figure)s?"
)
_TIMES = "years?|months?|days?|times"
_FOOTBALL = rf"{PLAY}|yards?|yardage|points?"


def total(match: Match) -> Node:
    if len(items := conjuncts(match["a"])) < 2:
        raise Rejected("total_of_unnamed_parts")
    return replace(amounts(items), module="num-add")


def _new_and_old(match: Match) -> tuple[Node, Node]:
    """One quantity at the two times that a question names."""
    times = (re.sub(f"^(?={YEAR})", "in ", match[end]) for end in ("end", "start"))
    new, old = (amount(f"{match['a']} {time}") for time in times)
    return new, old


def change(match: Match) -> Node:
    new, old = _new_and_old(match)
    return call("num-diff", *((old, new) if has(f"{FALL}|lose", match.string) else (new, old)))


def _percent_change(match: Match) -> Node:
    return call("percent-fall" if has(FALL, match.string) else "percent-rise", *_new_and_old(match))


def _two_sides(match: Match) -> tuple[Node, Node]:
    """A unit that the question names, such as "votes", belongs to both sides."""
    unit = re.sub("margin|amount", "", match.groupdict().get("unit") or "")
    a, b = trimmed(match["a"]), trimmed(completed_without_case(match["a"], match["b"]))
    return amount(f"{unit} {a}"), amount(f"{unit} {b}")


def _margin(match: Match) -> Node:
    a, b = _two_sides(match)
    return call("num-diff", *((b, a) if has(f"{_BEHIND}|behind", match.string) else (a, b)))


def _ratio(match: Match) -> Node:
    return call("num-ratio", *_two_sides(match))


def _options_first(match: Match) -> Node:
    """ "Did A or B win more?" asks "Who won more, A or B?"."""
    if match["verb"].startswith("d"):
        last, asked = split_subject(match["rest"])
    else:
        last, _, asked = match["rest"].rpartition(" ")
    dated = has("first|last|earlier|later|sooner", asked) and not has(f"{MORE}|{LESS}", asked)
    measure = "date" if dated else "count" if has(rf"(?:{PLAY})$", asked) else "num"
    return compare(f"which {asked}, {match['a']} or {last}", measure)


def _top(match: Match) -> Node:
    module = "filter-top-num" if has(MOST, match["rank"]) else "filter-bottom-num"
    things = events(f"{match['noun'] or ''} {match['a']}", plays=has(PLAY, match.string))
    chosen = call(module, things, call("question-num", argument=match["size"]))
    return call("spans", call("project", chosen, argument=match["wh"]))


def _mean(match: Match) -> Node:
    return call("mean-num", events(match["a"], plays=has(PLAY, match.string)))


EVERYDAY = (
    Kind(
        "options_first",
        r"^(?P<verb>did|does|do|was|were|is|are) (?!there|the (?:number|percent))"
        rf"(?P<a>(?:(?!\b(?:{MORE}|{LESS}|{MOST}|{LEAST}|first|last)\b)[^,:])+?) or "
        rf"(?P<rest>(?!(?:{MORE}|{LESS})\b)[^,:]+ (?:{MORE}|{LESS}|{MOST}|{LEAST}|first|last"
        r"|earlier|later|sooner)\b(?! than)[^,:]*)$",
        _options_first,
    ),
    Kind("ratio", r"\bratio (?:of|between) (?P<a>.+?) (?:to|and) (?P<b>.+)", _ratio),
    Kind(
        "ratio",
        rf"^how many times (?:as \w+|{MORE}) (?!than )(?P<a>.+?) (?:as|than) (?P<b>.+)",
        _ratio,
    ),
    Kind(
        "ratio",
        rf"^(?:how many times|by what factor) (?:as \w+ as|(?:{MORE}) than) (?P<b>.+?) "
        r"(?:is|was|are|were) (?P<a>.+)",
        _ratio,
    ),
    Kind(
        "percent_change",
        rf"{_WHAT_WAS}{_IN_PERCENT} (?:{RISE}|{FALL}) (?:in|of) (?P<a>.+?) {_PERIODS}",
        _percent_change,
    ),
    Kind(
        "percent_change",
        rf"^(?:by )?what {_IN_PERCENT} (?:did|has|have) (?P<a>.+?) (?:{RISE}|{FALL})(?: by)? "
        + _PERIODS,
        _percent_change,
    ),
    Kind(
        "change",
        rf"{_WHAT_WAS}(?:net |total )?(?:{RISE}|{FALL}|gain) (?:in|of) (?P<a>.+?) {_PERIODS}",
        change,
    ),
    Kind(
        "change",
        r"^how (?:many|much) (?P<a>.+?) (?:gain|lose|add) (?:from|between) "
        rf"(?P<start>{YEAR}) (?:to|and) (?P<end>{YEAR})$",
        change,
    ),
    Kind(
        "change",
        rf"^(?:by )?how much did (?P<a>.+?) (?:{RISE}|{FALL})(?: by)? (?P<end>in .+?) "
        r"(?:compared (?:to|with)|versus|over|from) (?P<start>.+)",
        change,
    ),
    Kind(
        "margin",
        rf"^(?=by |.* by(?: in \w+)?$)(?!.*\b(?:points?|more|{_TIMES})\b){_BY_HOW_MUCH} "
        rf"(?:did|does|do) (?P<a>.+?) (?:{_AHEAD}|{_BEHIND}) (?!by\b|in |at )"
        r"(?P<b>.+?)(?: by\b.*)?$",
        _margin,
    ),
    Kind(
        "margin",
        rf"^(?!.*\b(?:points?|{_TIMES})\b)(?:{_BY_HOW_MUCH}|^how far) "
        r"(?:ahead of|behind|short of) (?P<b>.+?) (?:was|were|is|are|did) (?P<a>.+?)(?: finish)?$",
        _margin,
    ),
    Kind(
        "margin",
        rf"^(?!.*\b(?:{_TIMES})\b){_BY_HOW_MUCH} separated? (?P<a>.+?) (?:and|from) "
        "(?P<b>.+)",
        _margin,
    ),
    Kind(
        "margin",
        rf"^(?!.*\b(?:{PLAY})\b){_WHAT_WAS}(?:\w+ )?(?:gap|margin|spread)(?: in(?P<unit> .+?))? "
        r"between (?P<a>.+?) and (?P<b>.+)",
        _margin,
    ),
    Kind(
        "margin",
        rf"{_WHAT_WAS}(?P<a>.+?)'s? (?:\w+ )?(?:lead|margin|majority)(?: of victory)? "
        "over (?P<b>.+)",
        _margin,
    ),
    Kind(
        "sum",
        rf"^(?!.*\b(?:{_FOOTBALL})\b){_WHAT_WAS}(?:total|sum|combined|aggregate)(?: of)? "
        "(?P<a>.+ and .+)",
        total,
    ),
    Kind(
        "sum",
        r"^(?:how much|what (?:is|was|are|were)) (?P<a>.+ and .+) "
        r"(?:in total|combined|(?:al)?together)$",
        total,
    ),
    Kind(
        "sum",
        rf"^how (?:many|much) (?!.*\b(?:{MORE}|{LESS}|of the)\b)"
        rf"(?=.*\b(?:total|combined|together)\b)(?P<a>.*\bthe (?:{SEVERAL}) (?:{MOST}|{LEAST}) .+)",
        lambda match: call("sum-num", events(match["a"], plays=has(PLAY, match.string))),
    ),
    Kind("mean", rf"{_WHAT_WAS}(?:average|mean) (?:length |distance )?(?P<a>.+)", _mean),
    Kind(
        "mean",
        rf"^how (?:many yards|long)(?: long)? (?:was|were) (?=.*\b(?:{PLAY})\b)"
        r"(?=.*\baverage\b)(?:the average (?:length |distance )?)?(?P<a>.+?)(?: on average)?$",
        _mean,
    ),
    Kind(
        "top",
        rf"^(?P<wh>which|what|who)(?P<noun> \w+)? (?:were|are|had|have) the (?:top )?"
        rf"(?P<size>{SEVERAL}) (?P<rank>{MOST}|{LEAST})(?P<a>.*)",
        _top,
    ),
    Kind(
        "top",
        rf"^(?P<wh>which|what) (?P<size>{SEVERAL})(?P<noun> .+?) the (?P<rank>{MOST}|{LEAST})"
        "(?P<a>.*)",
        _top,
    ),
    Kind(
        "top",
        rf"^(?P<wh>which|what|who)(?P<noun> \w+)? (?:were|are) the (?P<rank>{MOST}|{LEAST}) "
        rf"(?P<size>{SEVERAL})\b(?P<a>.*)",
        _top,
    ),
    Kind(
        "number",
        rf"^(?!.*\b(?:{PLAY}|(?:the|final) score|differen\w+|or)\b|.*est \w+ population){_WHAT_WAS}"
        rf"(?P<a>(?:\S+'s? )?(?:(?:second[ -])?(?:{MOST}|{LEAST}) )?(?:(?!of |in )\w+ )?"
        rf"(?:{QUANTITY})(?: (?:of|in|for|at|on|during|by|\w+ed)\b.*)?)$",
        lambda match: amount(match["a"]),
    ),
)
