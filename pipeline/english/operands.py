"""From a stretch of a question to the subtree that finds it, or that gives its number.

A row's program calls these as it would a module: `amount[{b}|{a}]` is `amount(b, a)`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from model.core.language import Node, Type, call
from model.core.text import content_stems
from pipeline.english.ellipsis import completed, conjuncts, first_option, listed, with_tail_of
from pipeline.english.rejected import Rejected
from pipeline.english.trimming import trimmed
from pipeline.english.wording import fits, has, search, split

MOST_OPERANDS = 4

# Each condition's numbers are its modules' bounds.
_CONDITIONS = (
    "{between|from} !@year_range {ge: @number} @unit {and|to|-} {le: @number}",
    "{of|} {ge: @number} @unit or {@more|over|above}",
    "{of|} {le: @number} @unit or {@less|under|below}",
    "{of|} {at least|no @less than} {ge: @number}",
    "{of|} {at most|within|no @more than} {le: @number}",
    "{of|} {over|above|beyond|~exceed|@more than} {the|} {gt: @number}",
    "{of|} {under|below|inside|@less than} {the|} {lt: @number}",
)
_RANKS = {
    "find-second-max-num": "{second|2nd} {-|} @most",
    "find-second-min-num": "{second|2nd} {-|} @least",
    "find-max-num": "@most",
    "find-min-num": "@least",
}
_RANKS_OF_PLAYS = {
    "find-max-num": "longer",
    "find-min-num": "shorter",
    "find-first": "first|1st|opening",
    "find-second": "second|2nd",
    "find-last": "last|final",
}
_FEW = "{the|} {top|} {size: @several} {rank: @most|@least}"
_PAST_SECOND = "{@later_place|@several} {-|} @superlative|top @several|@superlative {two|three}"
_PAST_SECOND_PLAY = """
    third|fourth|fifth|3rd|4th|5th|{first|last} {two|three|2|3}
    |{second|2nd|next} {-|} {{to|from} {-|}|} last|{first|last|final} {@word|} ~minute"""


@dataclass(frozen=True)
class Operand(Node):
    """A `find` that remembers the whole phrase that its argument was cut from."""

    phrase: str = ""


def mention(text: str, phrase: str = "") -> Node:
    if not content_stems(argument := trimmed(text)):
        raise Rejected("empty_argument")
    return Operand("find", (), argument, phrase or text)


def things(text: str, sibling: str = "", in_a_game: bool = False) -> Node:
    """`find`, under whichever of a period, a bound and a rank the text names.

    "Than his shortest" leaves out what its `sibling` says. Only plays have periods and an order.
    """
    if has("@negated", text):
        raise Rejected("negated")
    above = []  # from the inside out, each without its first input
    if in_a_game and (period := search("@period", text)):
        above, text = [call("filter", argument=period.words)], period.rest
    for condition in _CONDITIONS:
        if found := search(f"{condition} @unit", text):
            above += [_bounded(f"filter-num-{name}", n) for name, n in found.slots.items()]
            text = found.rest
    if few := search(_FEW, text):
        end = "top" if fits("@most", few.slots["rank"]) else "bottom"
        above, text = [*above, _bounded(f"filter-{end}-num", few.slots["size"])], few.rest
    if has(_PAST_SECOND, text) or (in_a_game and has(_PAST_SECOND_PLAY, text)):
        raise Rejected("rank_past_second")
    for module, words in (*_RANKS.items(), *(_RANKS_OF_PLAYS.items() if in_a_game else ())):
        if rank := search(f"{{the|}} !<at {{rank: {words}}}", text):
            above, text = [*above, call(module)], rank.rest
            break
    node = mention(_with_noun_of(sibling, text, in_a_game) if sibling else text)
    for outer in above:
        node = replace(outer, children=(node, *outer.children))
    return node


def plays(text: str, sibling: str = "") -> Node:
    return things(text, sibling, in_a_game=True)


def yards(text: str, sibling: str = "") -> Node:
    chosen = plays(text, sibling)
    if chosen.module in ("filter-top-num", "filter-bottom-num"):  # it would give only one of them
        raise Rejected("rank_past_second")
    return call("find-num", chosen)


def tally(text: str, sibling: str = "") -> Node:
    return call("count-num", call("count", plays(text, sibling)))


def amount(text: str, sibling: str = "") -> Node:
    """A number that the passage states: the largest, or a sum, if the text says so."""
    if has("combined|together|both", text) and len(listed(text)) > 1:
        first, *_ = items = listed(text)
        whole = completed(sibling, first) if sibling else first
        place = " ".join(split("combined|together", first)).strip()
        return _sum([(item, whole.replace(place, item, 1)) for item in items])
    whole = completed(sibling, text) if sibling else text
    # Where the things themselves differ, they are enough to tell the operands apart.
    return _figure(
        text if whole.startswith(text) and fits("@word", text) else whole, whole, sibling
    )


def first_amount(text: str, sibling: str) -> Node:
    """In "more for men than for women in 1900", the first is in 1900 too."""
    year = not has("@year|combined|together|both", text) and search("<@word in @year @end", sibling)
    return _figure(text, f"{text} {year.words}") if year else amount(text)


def amount_at(text: str, time: str) -> Node:
    bare = has("@start !@preposition {the|} {@date|@word @small|@word @date}", time)
    return amount(f"{text} {'in ' * bare}{time}")


def amounts(text: str, opening: str = "") -> Node:
    """The sum of a list's stated numbers. `opening` is what each item is said of."""
    first, *others = listed(text) or [""]
    wholes = [f"{opening} {first}", *(completed(f"{opening} {first}", item) for item in others)]
    return _sum([*zip([first, *others], wholes, strict=True)])


def total(text: str) -> Node:
    first, *others = conjuncts(text)
    if not others:
        raise Rejected("total_of_unnamed_parts")
    items = [(first, with_tail_of(others[-1], first))]
    items += [(item, completed(first, item)) for item in others]
    return replace(_sum(items), module="num-add")


def choose(measure: str, others: str, last: str) -> Node:
    """The option with the largest `measure`, which is "num", "date" or "count"."""
    short = all(len(item.split()) <= 4 for item in split(",", others))
    options = listed(others) if short and has(",", others) else [others]
    return _knockout(measure, [(option, option) for option in (*options, last)])


def choose_in_clause(measure: str, clause: str, last: str) -> Node:
    """`choose`, where no mark shows the start of the first option."""
    if (cue := search("@start {@size|@order}", last)) and has(cue.words, clause):
        last = cue.after  # "fewer German or fewer English people"
    if not (cut := first_option(clause, last)):
        raise Rejected("not_two_options")
    lead, first = cut
    if fits("@wh {@auxiliary|@past|@happen} ... !<@preposition", lead):
        lead = split("@article @end", lead)[0] + ":"  # the question has only left out its mark
    phrases = f"{lead} {with_tail_of(last, first)}", f"{lead} {last}"
    return _knockout(measure, [*zip((first, last), phrases, strict=True)])


def _knockout(measure: str, options: list[tuple[str, str]]) -> Node:
    """Options are stored in reverse, as the paper has them."""
    if any(has("@or", option) for option, _ in options):
        raise Rejected("not_two_options")
    if fits("@comparative|before|after", options[0][0]):
        raise Rejected("options_are_directions")
    if len(options) > MOST_OPERANDS:
        raise Rejected("too_many_options")
    winner, *others = (_option(*option) for option in options)
    if not others:
        raise Rejected("empty_argument")
    for other in others:
        winner = call(f"{measure}-compare-gt", other, winner)
    return winner


def _option(text: str, phrase: str) -> Node:
    text = split("@start {in|from|of|at|on|by|for} !{@numeral to}", text.strip(" ,:"))[-1]
    if not content_stems(text):
        raise Rejected("empty_argument")
    return Operand("find", (), text, phrase)


def _figure(text: str, phrase: str, sibling: str = "") -> Node:
    if has(_FEW, text):
        raise Rejected("total_of_unnamed_parts")
    ranked = has("@superlative", text)
    return call("find-num", things(text, sibling) if ranked else mention(text, phrase))


def _sum(items: list[tuple[str, str]]) -> Node:
    if len(items) > MOST_OPERANDS:
        raise Rejected("too_many_addends")
    *rest, last = items
    return call("num-sum", _sum(rest), _figure(*last)) if rest else _figure(*last)


def _bounded(module: str, number: str) -> Node:
    return call(module, call("question-num", argument=number))


def _with_noun_of(sibling: str, text: str, in_a_game: bool) -> str:
    text = " ".join(split("his|her|their|its|one|ones", text))
    if not content_stems(trimmed(text)):
        return things(sibling, in_a_game=in_a_game).finds()[0][1].argument
    play = not has("@play", text) and search("@play", sibling)
    return f"{trimmed(text)} {play.words}" if play else text


# By the name that a program calls each, with the type that it gives.
STEPS: dict[str, tuple[Callable[..., Node], Type]] = {
    "mention": (mention, Type.ATTENTION),
    "things": (things, Type.ATTENTION),
    "plays": (plays, Type.ATTENTION),
    "choose": (choose, Type.ATTENTION),
    "choose-in-clause": (choose_in_clause, Type.ATTENTION),
    "yards": (yards, Type.NUMBER),
    "tally": (tally, Type.NUMBER),
    "amount": (amount, Type.NUMBER),
    "first-amount": (first_amount, Type.NUMBER),
    "amount-at": (amount_at, Type.NUMBER),
    "amounts": (amounts, Type.NUMBER),
    "total": (total, Type.COMPOSED),
}
