"""Giving one of several parallel phrases the words that it leaves out."""

from model.core.text import content_stems
from pipeline.english.lexicon import table
from pipeline.english.patterns import each
from pipeline.english.text import Text
from pipeline.english.trimming import trimmed
from pipeline.english.wording import fits, has, inside, match, search, split

# As in "than it did in 1880" and "than those who were Irish"
_ECHO = """
    @start {{there|@pronoun|} @auxiliary {there|} >@preposition|there @be
    |{those|that} {{who|that} {@be|}|of|}}"""
# Where an option may start, after the word that compares
_BEFORE_AN_OPTION = """
    <{{@size|@order} ...} !@end !{<@name @name} !<@joined !<@article
    !{@people @word} !{<{under|over|between} @small}
    {<{@size|@order|@preposition|@auxiliary|~speak|who|that} !<{@small {to|of age}} !<{age of}
    |<@plural !of|<{@plural @main_verb} !@preposition|>{before|after}
    |>{@age @end} !<{@preposition|@article|~age}}"""
_KINDS_OF_OPTION = (
    *("@age", "@date", "@long_phrase|@nominal"),
    *("@preposition ...", "!@age @preposition ...", "!@noun @verb ...", "@past ..."),
)
_TAIL = "<@word !of {@place|{@gerund|@participle} @place} @place* @end"


def completed(whole: str, part: str) -> str:
    """`part` in the place that it has in `whole`, or as it is where that place is not clear."""
    whole, short = whole.strip(" ,"), " ".join(split("combined|together", part)).strip(" ,")
    if (echo := search(_ECHO, short)) and echo.after:
        short = echo.after
    text = Text(whole).beside(short)
    for row in table("parallels")["parallel"]:
        slots = match(row["part"], short)
        if slots is None or ("unless" in row and has(row["unless"], short)):
            continue
        if old := search(row["whole"], text, last=True):
            new = f"{old.before} {slots.get('new', short)} {old.after}".strip()
            return _with_time(new, slots["time"]) if slots.get("time") else new
    return part


def _with_time(phrase: str, time: str) -> str:
    whole = completed(phrase, time)
    return whole if whole != time else f"{phrase} {time}"


def listed(text: str) -> list[str]:
    """The items of "A, B and C". "Between 5 and 9" and "65 or older" are one item each."""
    text = " ".join(split("<@word , @in_percent|, in terms of @percent ,", text))
    return [item for item in split("@and", text) if content_stems(trimmed(item))]


def conjuncts(phrase: str) -> list[str]:
    """Each item of a list, with the words that the items share.

    "Votes for Silva and Costa" gives "votes for Silva" and "votes for Costa".
    """
    if not has("between|from", phrase):  # where two years are a range
        phrase = ", ".join(split("<@year {,|} and >@year", phrase))
    done = match("{lead: ... @do} {doers: ... and ...} {rest: @main_verb ...}", phrase)
    if done and not has("@main_verb ... and", done["doers"]):
        return [f"{done['lead']} {doer} {done['rest']}" for doer in listed(done["doers"])]
    first, *others = listed(phrase) or [""]
    shared = search("<@word @joint !{the {age|total}} !@end", trimmed(first), last=True)
    if not shared or any(has("<@word {of|for|from|by} @word", other) for other in others):
        return [first, *others]
    bare = (split("@start @joint", other)[-1] for other in others)
    return [first, *(f"{shared.before} {shared.words} {other}" for other in bare)]


def first_option(clause: str, last: str) -> tuple[str, str] | None:
    """A clause cut where its option starts, as "Were more people | in Leeds" for "in York"."""
    text = Text(clause).beside(last)
    if echo := search("<{{@size|@order} ...} @same_as_first", text, last=True):
        return echo.before, f"{echo.words} {echo.after}".strip()
    starts = each(inside(_BEFORE_AN_OPTION).advance(text, text.everywhere))
    cuts = [(text.between(0, at), text.between(at, text.size)) for at in starts]
    core = split(_TAIL, last)[0]
    return min(cuts, key=lambda cut: _unlikeness(cut[1], core), default=None)


def with_tail_of(last: str, first: str) -> str:
    """The first option of "Danes or Poles in Ulm" is in Ulm too, and that of "red or white
    soldiers" is soldiers.
    """
    if fits("{@joined @joined|} !@plural {@adjective|@nth|@year}|the {@nth|@year}", first):
        nouns = match("{the|} {@whole_word} {nouns: @noun ...}", last)
        return f"{first} {nouns['nouns']}" if nouns and has("@plural|@setting", last) else first
    state = match("{@plurals} {rest: !@noun !of @word ...}", last)
    if state and fits("@plurals", first):
        return f"{first} {state['rest']}"
    tail = not has("@preposition|@age", first) and not has("@age", last) and search(_TAIL, last)
    return f"{first} {tail.words}" if tail else first


def _unlikeness(first: str, last: str) -> tuple[int, int]:
    """In kind, and then in length."""
    differences = sum(fits(kind, first) != fits(kind, last) for kind in _KINDS_OF_OPTION)
    return differences, abs(len(first.split()) - len(last.removeprefix("the ").split()))
