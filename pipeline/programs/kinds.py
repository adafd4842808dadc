"""Our rules: a table of question kinds. The first whose wording matches decides.

They read the question alone, and never its answer or passage.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from model.core.language import Node, call, find
from model.core.text import tidy
from pipeline.programs.clauses import restated
from pipeline.programs.context import Kind, Match, Rejected, has
from pipeline.programs.ellipsis import completed_without_case
from pipeline.programs.everyday import EVERYDAY, change, total
from pipeline.programs.options import EARLIER, LATER, OR, compare
from pipeline.programs.phrases import (
    FALL,
    LEAST,
    LESS,
    MORE,
    MOST,
    NOT,
    NUMBER,
    PLAY,
    RISE,
    YEARS,
    amount,
    amounts,
    events,
    listed,
    mention,
)


def _time_between(match: Match) -> Node:
    module = _TIME_MODULES[match["unit"]]
    return call(module, mention(match["later"]), mention(match["earlier"]))


def _duration(match: Match) -> Node:
    return call(f"{_TIME_MODULES[match['unit']]}-single", mention(match["a"]))


def _difference(first: Node, second: Node, question: str) -> Node:
    """ "How many fewer A than B" is B - A."""
    cue = re.search(rf"\b(?:({LESS})|{MORE})\b", question, re.IGNORECASE)
    return call("num-diff", *((second, first) if cue and cue[1] else (first, second)))


def _play_difference(match: Match, measure: Callable[[Node], Node]) -> Node:
    a, b = match["a"], match["b"]
    if not has(PLAY, a) and (play := re.search(PLAY, b)):
        # In "Ivo's longest and shortest field goal", both are Ivo's.
        a, b = f"{a} {play[0]}", re.sub(rf"^({MOST}|{LEAST}) (?:{PLAY})$", r"\1", b)
    first = events(a)
    return _difference(measure(first), measure(events(b, first)), match.string)


def _yards(plays: Node) -> Node:
    if plays.module in ("filter-top-num", "filter-bottom-num"):  # it would give only one of them
        raise Rejected("rank_past_second")
    return call("find-num", plays)


def _tally(plays: Node) -> Node:
    return call("count-num", call("count", plays))


def _amount_difference(match: Match) -> Node:
    def operand(text: str, sibling: Node | None = None) -> Node:
        summed = has("combined|together|both", text) and len(listed(text)) > 1
        return amounts(listed(text)) if summed else amount(text, sibling)

    first = operand(match["a"])
    second = operand(completed_without_case(match["a"], match["b"]), first)
    return _difference(first, second, match.string)


def _complement(match: Match) -> Node:
    return call("num-diff", call("implicit-num"), amounts(listed(match["a"]) or [""]))


def _most_frequent(match: Match) -> Node:
    module = f"find-{'most' if has('most|more', match['rank']) else 'least'}-frequent"
    owners = call("project", events(f"{match['verb']} {match['a']}"), argument=match["wh"])
    return call("spans", call(module, owners))


def _owner_of_extreme(match: Match) -> Node:
    """Without options, "more" asks for the most."""
    module = f"find-{'max' if has(MORE, match['rank']) else 'min'}-num"
    return _name(call(module, mention(f"{match['verb']} {match['a']}")), match)


def _name(events: Node, match: Match) -> Node:
    return call("spans", call("project", events, argument=match["wh"]))


def _name_in_group(match: Match) -> Node:
    """In "Which age group is the largest?", the noun is also what `find` looks for."""
    return _name(events(f"{match['noun']} {match['a']}", plays=False), match)


_TIME_MODULES = {"year": "time-diff", "month": "month-diff", "day": "day-diff"}
_HOW_MANY = r"\bhow many"
_TIME = rf"{_HOW_MANY} (?:total |full )?(?P<unit>year|month|day)s?\b"
# Where a second clause starts: at "did", or else at the last "was", as the first may be passive.
_NEXT_CLAUSE = r"(?:did|does|do|would|until|(?:was|were|had|is)(?!.* (?:did|was|were) ))"
_THAN = (
    "(?:(?:rather |when |as |in )?(?:than|compared? (?:to|with)|comparison to|opposed to)"
    r"|versus|vs\.?|(?<!and )over(?! \d| the age)(?!.* than ))"
)
_BOUND = (
    rf"(?:(?:(?:{MORE}|{LESS}) than|over|under|at least|above|below|between(?! {YEARS}))"
    rf" {NUMBER}"
    rf"|{NUMBER}%? or (?:more|less|fewer|higher|lower)\b)"
)
_PERCENT = r"(?:percent\w*|per cent|%)"
_ON_PLAYS = rf"^(?=.*\b(?:{PLAY})\b).*?"
_NOT_A_QUANTITY = r"^(?!.*\bhow (?:many|much)\b)"
_YARDS = rf"(?:{_HOW_MANY}(?: total)? yards?(?: long)?|\bhow (?:long|far))"
_WH = r"(?:(?:in|on|at|to|from|by|during|for|with) )?(?:which|what|whom?|whose|where)"
_ROLES = "player|team|kicker|quarterback|qb|receiver|wr|te|running ?back|rb|quarter|half"
_WHO = rf"(?P<wh>\b{_WH}(?: (?:two )?(?:{_ROLES})s?)?)"
_VERB = (
    r"is|are|was|were|ha[dsv]e?|ma[dk]es?|did|\w+ed|saw|sent|spoke"
    "|won|lost|got|took|sold|spent|paid|held|drew"
)
_WHICH = rf"(?P<wh>\b{_WH} (?P<noun>.+?))(?= (?:{_VERB})\b)"
# Things that a passage names one by one, where it would give a figure for people or money.
_NAMED_THINGS = (
    "different|times|countries|nations|cities|towns|states|provinces|regions|places|locations|areas"
    "|islands|territories|empires|groups|races|ethnicities|ancestries|nationalities|languages"
    "|religions|parties|teams|players|quarterbacks|kickers|receivers|leaders|kings|battles|wars"
    "|treaties|events|types|kinds|categories|sons|brothers|of (?:the|these)"
)
_FINAL_SCORE = find("")  # no words of a question name it, and so nothing is tied to it
# To score in a game of football, unlike "the highest score" and "scored the most runs".
_SCORING = r"(?<!est )scored?(?! (?:the most|more than \S+) (?!points)\w+s\b)"
_MID_GAME = r"half\w*|quarters?|before|after|when"
_STANDING = r"lead\w*|trail\w*|ahead|behind|win\w*|los\w+|up|down|have"
_COUNTED_IN_BULK = "people|persons|residents|households|families|individuals|percent\\w*|in|of|more"
_FIGURES = (
    "men|soldiers|troops|casualties|ships|planes|guns|dollars|millions?|thousands?|miles|kilometers"
    "|passes|carries|catches|receptions"
)

KINDS = (
    *EVERYDAY,
    # Choices
    Kind(
        "compare_dates",
        rf"{_NOT_A_QUANTITY}(?!.* (?:quarters?|half)$)"
        rf"(?!.*?\b(?:{MORE}|{LESS}|{MOST}|{LEAST})\b(?! recent)[^,:]*[,:])"
        rf".*\b(?:{EARLIER}|{LATER})\b(?! (?:half|quarter)).*{OR}",
        lambda m: compare(m.string, "date"),
    ),
    Kind(
        "compare_counts",
        rf"{_NOT_A_QUANTITY}.*\b(?:more|most|fewer|fewest|less) (?:{PLAY})\b(?! yard).*{OR}",
        lambda m: compare(m.string, "count"),
    ),
    Kind(
        "compare_numbers",
        rf"{_NOT_A_QUANTITY}.*\b(?:{MORE}|{LESS}|{MOST}|{LEAST})\b.*{OR}",
        lambda m: compare(m.string, "num"),
    ),
    Kind(
        "span",
        rf"^(?!.*\b{NOT}\b)(?P<wh>who|where|wh(?:ich|at)(?: (?!was|is)\w+)?) "
        rf"(?P<a>[^,:]+[,:].*{OR}.+)",
        lambda m: _name(mention(re.split("[,:]", m["a"])[0]), m),
    ),
    Kind("other_choice", rf"{_NOT_A_QUANTITY}.*{OR}", None),
    # Time
    Kind("age", rf"{_TIME} old\b|\bhow old\b", None),
    Kind(
        "time_after",
        rf"^(?:\w+ )?{_TIME}(?: \w+){{0,3}}? (?:after|since) (?P<earlier>.+?),? "
        rf"{_NEXT_CLAUSE}(?: it take(?: for)?)? (?P<later>.+)",
        _time_between,
    ),
    Kind(
        "time_before",
        rf"^(?:\w+ )?{_TIME}(?: \w+){{0,2}}? (?:before|prior to) (?P<later>.+?),? "
        rf"{_NEXT_CLAUSE}(?: it take(?: for)?)? (?P<earlier>.+)",
        _time_between,
    ),
    Kind(
        "time_between",
        rf"{_TIME}(?: \w+){{0,3}}? (?:between|from|since|after|separated?) "
        r"(?P<earlier>.+?) (?:and(?= the| when)|until|till|to(?= the| when)) (?P<later>.+)",
        _time_between,
    ),
    Kind(
        "time_between",
        rf"{_TIME}(?: \w+){{0,4}}? (?:between|from|since|separated?) "
        r"(?P<earlier>.+?) (?:and|to) (?P<later>.+)",
        _time_between,
    ),
    Kind(
        "time_between",
        rf"{_TIME} apart (?:was|were|is|are|did) (?P<earlier>.+?) (?:and|from) (?P<later>.+)",
        _time_between,
    ),
    Kind("time_after", rf"{_TIME} (?P<later>.+ .+) after (?P<earlier>.+)", _time_between),
    Kind("time_after", rf"^(?P<later>.+) {_TIME} after (?P<earlier>.+)", _time_between),
    Kind("time_before", rf"^(?P<earlier>.+) {_TIME} before (?P<later>.+)", _time_between),
    Kind("time_after", rf"^after (?P<earlier>.+?),? {_TIME} (?P<later>.+)", _time_between),
    Kind("time_before", rf"{_TIME} (?P<earlier>.+ .+) before (?P<later>.+)", _time_between),
    Kind(
        "duration",
        rf"{_TIME} (?:(?:time )?span(?:ned)?|apart|in a row)(?: (?:did|was|were|during))? "
        "(?P<a>.+)",
        _duration,
    ),
    Kind(
        "duration",
        rf"{_TIME}(?: long)? (?:did|was|were|had|has|does)(?: it take)?(?!.* than ) "
        r"(?P<a>.+?)(?: last(?:ed)?(?: for)?)?$",
        _duration,
    ),
    # Football
    Kind(
        "score_margin",
        rf"^(?:by )?how many points (?!.*\b(?:{_MID_GAME}|(?<!the )game|games|season)\b)"
        r"(?:did|was|were) .*\b(?:win|won|lose|beat|defeat)\b",
        lambda _: call("score-margin", _FINAL_SCORE),
    ),
    Kind(
        "score_total",
        r"^how many (?:total )?points (?:in total |in all |total )?"
        r"(?:were scored?|did (?:both|the(?: two)?) teams (?:combined? (?:to )?)?score)"
        r"(?: (?:in total|in all|combined|overall|by both teams"
        r"|(?:in|during|throughout|by the end of) the (?:entire |whole )?game))*$",
        lambda _: call("score-total", _FINAL_SCORE),
    ),
    Kind(
        "points_in_period",
        rf"^how many (?:total )?(?P<a>points (?!.*\b(?:{_STANDING}|each|{MORE}|{LESS})\b)"
        r"(?:were scored|did .+) (?:(?:(?:in|during) )?the \w+ (?:quarter|half)|by half ?time))"
        r"(?: of the game)?$",
        lambda m: call("sum-points", events(m["a"])),
    ),
    Kind(
        "difference",
        rf"^(?!.*\b(?:{_MID_GAME}|combined)\b)how many (?:(?:{MORE}|{LESS}) (?=points)|points "
        rf"(?:{MORE}|{LESS}) )(?P<a>.+?),? {_THAN} (?P<b>.+)",
        _amount_difference,
    ),
    Kind("points_scored", rf"{_HOW_MANY} (?:total |more |fewer )?points\b(?!.*{_PERCENT})", None),
    Kind(
        "yards_difference",
        rf"{_ON_PLAYS}\bdifferen\w+ .*?\b(?:between|in the number of yards of) (?P<a>.+?) "
        r"(?:and|to) (?:the number of yards of )?(?P<b>.+)",
        lambda m: _play_difference(m, _yards),
    ),
    Kind(
        "yards_difference",
        rf"{_ON_PLAYS}(?:yards? (?:{MORE}|{LESS}|difference)|(?:{MORE}|{LESS}) yards|much longer) "
        rf"(?:was|is|were) (?P<a>.+?),? {_THAN} (?P<b>.+)",
        lambda m: _play_difference(m, _yards),
    ),
    Kind("difference_of_totals", rf"{_ON_PLAYS}\b(?:more|fewer|less)\b.* yards\b.* {_THAN} ", None),
    Kind(
        "count_difference",
        rf"{_ON_PLAYS}{_HOW_MANY} (?:more|fewer|less) (?P<a>.+?),? {_THAN} (?P<b>.+)",
        lambda m: _play_difference(m, _tally),
    ),
    Kind("average", r"\b(?:average|mean) (?:length|yard|distance)|yards.* average", None),
    Kind(
        "yards",
        rf"{_ON_PLAYS}{_YARDS} (?:was|is) (?!.*\b(?:combined|all)\b)(?P<a>.+)",
        lambda m: _yards(events(m["a"])),
    ),
    Kind(
        "total_yards",
        rf"{_ON_PLAYS}{_HOW_MANY} (?=.*\b(?:total|combined|all|goals|touchdowns|passes|runs)\b)"
        rf"(?P<a>(?:total |combined )?(?:(?:{PLAY}) (?:passing |rushing )?)?yards .+)",
        lambda m: call("sum-num", events(re.sub(r"\byards\b", "", m["a"], count=1))),
    ),
    Kind(
        "yards",
        rf"{_YARDS} (?:was|did) (?=.*\b(?:{PLAY}|{MOST}|{LEAST})\b)(?P<a>.+)",
        lambda m: _yards(events(m["a"])),
    ),
    Kind(
        "yards",
        rf"{_ON_PLAYS}\bwhat (?:was|is) (?:the (?:length|distance|yardage) of )?"
        rf"(?=.*\b(?:{MOST}|{LEAST})\b)(?!the (?:final )?score)(?P<a>.+)",
        lambda m: _yards(events(m["a"])),
    ),
    Kind(
        "count_scorers",
        rf"{_ON_PLAYS}{_HOW_MANY} (?P<wh>(?:different )?(?:{_ROLES})s) (?P<a>.+)",
        lambda m: call("count", call("project", events(m["a"]), argument=m["wh"])),
    ),
    Kind(
        "count_plays",
        rf"{_ON_PLAYS}{_HOW_MANY} (?!yards|more|points|minutes|seconds)(?P<a>.+)",
        lambda m: call("count", events(m["a"])),
    ),
    Kind(
        "most_frequent_owner",
        rf"^(?P<wh>who|(?:which|what) (?:player|kicker|quarterback|qb|receiver)) "
        r"(?P<verb>\w+(?: for)?) (?:the )?(?P<rank>most|more|fewer|fewest|least|less) "
        rf"(?:(?:amount|number) of )?(?P<a>(?:{PLAY})(?: in the .+)?)$",
        _most_frequent,
    ),
    Kind(
        "most_frequent",
        rf"{_NOT_A_QUANTITY}.*\b(?:most|more(?! than)|fewer|fewest|least|less(?! than))\b"
        rf".*\b(?:{PLAY}|points|passes)\b|\b(?:scored?|allowed) (?:the )?(?:most|more|least)"
        r"\b(?! (?:than \S+ )?(?!points|yards)\w+s\b)",
        None,
    ),
    Kind(
        "scorer",
        rf"{_NOT_A_QUANTITY}(?=.*\b(?:{PLAY}|{_SCORING})\b).*?{_WHO} (?P<a>.+)",
        lambda m: _name(events(m["a"]), m),
    ),
    # Stated figures
    Kind(
        "percent_not",
        rf"^(?!.* {_THAN} )(?=.*{_PERCENT}).*\b(?:how many|what)\b.*? {NOT} (?P<a>.+)",
        _complement,
    ),
    Kind(
        "remainder",
        rf"{_HOW_MANY} (?!.* {_THAN} )(?P<a>.+?)(?: (?:were|was|are|is|did|do))? {NOT} (?P<b>.+)",
        lambda m: call("num-diff", amount(m["a"]), amounts(listed(m["b"]) or [""])),
    ),
    Kind(
        "difference",
        r"\bdifference\b.*? between (?P<a>.+?) and (?!\d+ (?:years|and))(?P<b>.+)",
        _amount_difference,
    ),
    Kind(
        "difference",
        rf"\bhow (?:many|much) (?:\S+ ){{0,4}}?(?:{MORE}|{LESS})\b(?! than \d)(?P<a>.+?),? {_THAN} "
        "(?P<b>.+)",
        _amount_difference,
    ),
    Kind(
        "change",
        rf"\bhow (?:many|much) (?:\S+ ){{0,3}}?(?:did|has|was) (?P<a>.+?) (?:{RISE}|{FALL}).*? "
        r"(?:from|between) (?P<start>.+?) (?:to|and) (?P<end>.+)",
        change,
    ),
    Kind(
        "other_arithmetic",
        rf"\bhow (?:many|much) (?:(?:\S+ ){{0,2}}(?:{MORE}|{LESS})\b(?! than {NUMBER})"
        rf"|.*\b(?:{RISE}|{FALL}|differen(?:ce|tial)|compared?|average|left|remain\w*)\b)",
        None,
    ),
    Kind(
        "count_over_bound",
        rf"{_HOW_MANY} (?=(?:\w+ ){{0,2}}(?:{_NAMED_THINGS}|years)\b)(?P<a>.+\b{_BOUND}.*)",
        lambda m: call("count", events(m["a"], plays=False)),
    ),
    Kind(
        "count_over_bound",
        rf"^how many (?!(?:{_COUNTED_IN_BULK}|{_FIGURES}|yards|games)\b)"
        rf"(?P<a>(?:\w+ )?\w+s (?:\w+ ){{1,3}}(?:{_BOUND}|{NUMBER} (?:\w+ )?or (?:{MORE}|{LESS}))"
        rf"(?!.*\b(?:years?|age)\b)(?<!\b1\d\d\d)(?<!\b20\d\d).*)",
        lambda m: call("count", events(m["a"], plays=False)),
    ),
    Kind(
        "count_named",
        rf"{_HOW_MANY} (?!{_PERCENT})(?=(?:\w+ )?(?:{_NAMED_THINGS})\b(?<!the)(?<!these))(?P<a>.+)",
        lambda m: call("count", mention(m["a"])),
    ),
    Kind(
        "total_yards",
        rf"^how many total (?P<a>yards did (?!.*(?: and |{OR}|season)).+)",
        lambda m: call("sum-num", events(m["a"])),
    ),
    Kind("sum", rf"{_HOW_MANY} .*\beither (?P<a>.+)", total),
    Kind(
        "sum",
        rf"{_HOW_MANY} (?=.*(?:\b(?:total|combined|together|altogether)\b|{OR}))"
        rf"(?:(?:in )?{_PERCENT} )?(?P<a>.+)",
        total,
    ),
    Kind(
        "sum",
        rf"{_HOW_MANY} (?P<a>(?:[\w-]+,? ){{1,4}}and(?: [\w-]+){{1,2}}?) "
        r"(?:were|are|is|did|do|reside|live)\b",
        total,
    ),
    # DROP's writers had to beat a reading model, so a figure that is simply stated is rare.
    Kind("unstated_percent", rf"(?:{_HOW_MANY} .*|\bwhat (?:(?:is|was) the )?){_PERCENT}", None),
    Kind(
        "number",
        r"^how many (?P<a>yards did (?!.*\b(?:and|both|all)\b).+)",
        lambda m: amount(m["a"]),
    ),
    Kind("season_record", rf"{_HOW_MANY} (?:\w+ )?(?:games|wins|losses|yards)\b", None),
    Kind("other_time", _TIME, None),
    Kind(
        "number",
        rf"{_HOW_MANY} (?!of )(?!.* and )(?P<a>(?:\S+ ){{0,2}}(?:{_FIGURES}) (?:did|does|were).+)",
        lambda m: amount(m["a"]),
    ),
    Kind(
        "number",
        rf"^how (?:many|much) (?P<a>(?:\w+ ){{0,2}}did the (?:second[ -])?(?:{MOST}|{LEAST})\b.+)",
        lambda m: amount(m["a"]),
    ),
    Kind("count_or_figure", _HOW_MANY, None),
    Kind(
        "number",
        rf"^how much (?!time)(?!.*\b(?:and|{MORE}|{LESS})\b)(?P<a>.+)",
        lambda m: amount(m["a"]),
    ),
    # Names and dates
    Kind("which_over_bound", rf"{_WHICH} (?P<a>.*\b{_BOUND}.*)", _name_in_group),
    Kind(
        "which_over_bound",
        rf"^(?P<wh>who) (?P<a>\w+ (?:for )?{_BOUND}.*)",
        lambda m: _name(events(m["a"], plays=False), m),
    ),
    Kind(
        "which_extreme",
        rf"^(?P<wh>which|what|who) (?:is|was) (?P<a>the (?:\w+ with the )?(?:second[ -])?"
        rf"(?:{MOST}|{LEAST}) (?!of ).+)",
        lambda m: _name(events(m["a"], plays=False), m),
    ),
    Kind("which_extreme", rf"{_WHICH} (?P<a>.*\b(?:{MOST}|{LEAST})\b.*)", _name_in_group),
    Kind(
        "which_extreme",
        rf"^(?P<wh>who|which \w+|what \w+) (?P<a>\w+ the (?:second[ -])?(?:{MOST}|{LEAST}) "
        r"(?:\w+ )?\w+s\b.*"
        rf"|\w+ the (?!most|least)(?:{MOST}|{LEAST})\b.*|\w+ the (?:most|least)$)",
        lambda m: _name(events(m["a"], plays=False), m),
    ),
    Kind(
        "which_extreme",
        rf"^(?P<wh>who|which \w+) (?P<verb>\w+) (?:an? |the )?(?P<rank>{MORE}|{LESS}) "
        r"(?!.*\b(?:than|total|yards)\b)(?P<a>.+)",
        _owner_of_extreme,
    ),
    Kind("comparison_without_options", rf"\b(?:{MORE}|{LESS}|{MOST}|{LEAST}|same)\b", None),
    Kind(
        "date",
        r"^(?:when|(?:on )?(?:what|which) (?:exact )?(?:date|day)) (?P<a>.+)",
        lambda m: call("find-date", mention(m["a"])),
    ),
    Kind(
        "span",
        rf"(?:^|, )(?P<wh>{_WH}(?:(?<=ch|at) (?!did|was|were|is|are|happened)\w+)?) (?P<a>.+)",
        lambda m: _name(mention(m["a"]), m),
    ),
    Kind(
        "span",
        r"^(?P<wh>why|how) (?:did|was|were|had|is|are|does) (?P<a>.+)",
        lambda m: _name(mention(m["a"]), m),
    ),
    Kind(
        "span",
        r"^(?P<a>\S+ .+) (?P<wh>whom?|where|(?:what|which)(?: \w+){0,3})$",
        lambda m: _name(mention(m["a"]), m),
    ),
)


NO_KIND = "no_known_kind"
KIND_NAMES = (*dict.fromkeys(kind.name for kind in KINDS), NO_KIND)


def by_kind(question: str) -> tuple[str, Node]:
    """The kind of a tidied question and its program, or `Rejected`."""
    for kind, match in _matching(question):
        if not kind.build:
            raise Rejected(kind.name)
        return kind.name, _in_case_of(question, kind.build(match))
    raise Rejected(NO_KIND)


def kind_of(question: str) -> str:
    """Whether or not it gets a program."""
    return next((kind.name for kind, _ in _matching(tidy(question))), NO_KIND)


def _matching(question: str) -> Iterator[tuple[Kind, Match]]:
    text = restated(question.rstrip("?./ ").lower())  # so that no rule can depend on capitals
    return ((kind, match) for kind in KINDS if (match := re.search(kind.wording, text)))


def _in_case_of(question: str, program: Node) -> Node:
    """A program that was made in lower case, with the capitals of its question."""
    children = tuple(_in_case_of(question, child) for child in program.children)
    return replace(program, children=children, argument=_as_written(program.argument, question))


def _as_written(phrase: str, question: str) -> str:
    """As the question has the whole phrase, or else each word, in lower case if it has both."""
    if found := re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", question, re.IGNORECASE):
        return found[0]
    written = {word.lower(): word for word in sorted(re.findall(r"\w+", question))}
    return re.sub(r"\w+", lambda word: written.get(word[0], word[0]), phrase)
