"""Asking for one of the numbers that a question compares, adds or subtracts.

An operand such as "Irish" means little alone, so its partner borrows from the rest of the question.
"""

import re

from pipeline.pairs.lexicon import inflect
from pipeline.pairs.templates._grammar import (
    NOUN_PHRASE,
    PLACES,
    PLURAL_PHRASE,
    definite,
    fits,
    split,
)
from pipeline.pairs.templates.phrasing import Wording, with_lost_verb
from pipeline.programs._ellipsis import AGE, YEAR, completed
from pipeline.programs.context import has
from pipeline.programs.phrases import LEAST, MOST, PLAY

_ASIDES = {
    r"(?<=how many )in (?=percent)": "",
    r"people,? in (?:terms of )?percent(?:age)?(?: of the population)?,?": "percent of people",
    r",? \b(?:in|by) (?:terms of )?percent(?:age)?\b,?(?! of)": "",
    r" (?:according to|from|as of) the (?:\d+ )?census(?: of \d+)?": "",
    r"\btotal (?=\w)| combined\b": "",
}
# Singular nouns whose value is a number.
_QUANTITIES = (
    "amount|area|attendance|budget|cost|density|drop|expectancy|gdp|growth|height|income"
    "|increase|iq|length|magnitude|median age|membership|number|output|percentage|population|price"
    "|production|rate|revenue|salary|score|share|size|temperature|turnout|unemployment|value|weight|yield"
)
_ABOUT_PEOPLE = r"ancestr\w+|groups?|races?|racial|ethnic\w*|people|population|census|nationality"
_A_PEOPLE = r"\w*(?:an|ish|ese|ch|ic|ino|ek|ist)|white|black|islander|hindu|muslim|thai|arab|sikh"
_UNITS = r"(?:percent(?:age points)?|millions?|billions?|thousands?)"
# What may follow a subject, in the letters of `_grammar`.
_PREDICATE = "[^?OB]*[^?OBPFDCR]"
_CLAUSE = f"O{NOUN_PHRASE}[^?]*|BT{PLACES}|B[^?OBT]*[^?OBPFDCR]|H{_PREDICATE}"
_ACTION = "(?:d[DNsnx#rj]|d(?=P)|[vx][DNPr]|d$)[^?OB]*(?<![PFDCR])"
_STATE = f"(?:{NOUN_PHRASE}|[jN]*j){PLACES}|(?:[nxN]*[sn])?[dgP]{_PREDICATE}|d|P.*C[?]s"
_LONGEST = 16  # words


def without_asides(text: str) -> str:
    for aside, replacement in _ASIDES.items():
        text = re.sub(aside, replacement, text, flags=re.IGNORECASE)
    return text.strip("?. ")


def ask_operand(argument: str, question: str, arguments: list[str]) -> Wording | None:
    """`arguments` are those of all the program's `find`s."""
    question, argument = without_asides(question), without_asides(argument)
    operands = sorted(map(without_asides, arguments), key=lambda a: question.find(a) % 10**6)
    # "How many people were not Irish or Danish" has a slot for each of a list.
    if opening := re.search(
        r"\bhow many (.*?)(?:(?:n't| not)(?: either)?| either) ", question, re.I
    ):
        rest = question[opening.end() :]
        if argument in (listed := [text for text in operands if text and text in rest]):
            item = completed(listed[0], argument) if argument != listed[0] else argument
            trimmed_off = rest[: rest.index(listed[0])]
            trimmed_off *= fits("[PFHD]+", trimmed_off) and not fits("[PHB].*", item)
            return in_frame(opening[1], trimmed_off + item)
    first, last = operands[0], operands[-1]
    for other in (first, last) if len(argument.split()) == 1 else (first,):
        if other != argument and (whole := completed(other, argument)) != argument:
            return ask_phrase(whole, question)
    if argument != first and argument.istitle() and fits("[^N].*[BO][^T].*|[^N].*PN.*", first):
        return None  # "births were to whites and Hispanics" counts no Hispanics
    # "More Reds than Germans were killed": the last one has the verb of all.
    shared = split(f"{PLURAL_PHRASE}((?:B[dTP]|d[PN]).*)", last)
    if shared and argument != last and fits(PLURAL_PHRASE, argument):
        argument = f"{argument} {shared[0]}"
    if (year := re.search(rf" in {YEAR}$", last)) and not re.search(YEAR, argument):
        argument += year[0]
    return ask_phrase(argument, question)


def how_many(argument: str, words: str = "") -> Wording:
    return Wording(f"How many {' '.join((words or argument).split())}?", argument.strip())


def in_frame(frame: str, item: str) -> Wording | None:
    """From "percent of people were" and "Irish"."""
    item = item.removeprefix("solely ")
    parts = split(rf"(F?{NOUN_PHRASE}{PLACES}|)([BOHvxd])", frame)
    if not parts or has("than|either|neither", item):
        return None
    subject, verb = parts
    if tense := {"did": "VBD", "do": "VBP", "does": "VBZ"}.get(verb):
        if not fits(f"[vxH](?:{_PREDICATE})?", item):
            return None
        action, _, rest = item.partition(" ")
        said = f"{inflect(action, tense)} {rest}"
        return how_many(said, f"{subject} {said}")
    if fits(_STATE, item) or re.fullmatch(AGE, item) or item.startswith("someone "):
        return how_many(item, f"{frame} {'a ' * fits('[jn]+n[PF].*', item)}{item}")
    return None


def ask_phrase(phrase: str, question: str) -> Wording | None:
    """For a phrase that stands alone."""
    phrase = re.sub(r"^the |^of (?:the )?", "", phrase, flags=re.IGNORECASE)
    phrase = re.sub(r"^percentages?(?! points)", "percent", phrase)
    people = "percent of people" if has(r"percent\w*|per cent", question) else "people"
    if re.fullmatch(AGE, phrase) and has(f"ages?|old|older|{_ABOUT_PEOPLE}", question):
        aged = "aged " * bool(re.fullmatch(r"[\d-]+|\d+ to \d+", phrase))
        return how_many(phrase, f"{people} were {aged}{phrase}")
    if not phrase or phrase[0].isdigit() or len(phrase.split()) > _LONGEST:
        return None
    if parts := split(f"(D?[jN#nxs'g]*[Nnx])({PLACES})", phrase):
        if has(f"(?:{PLAY})$", parts[0]):
            opening = "What" if has(f"{MOST}|{LEAST}", phrase) else "How many yards"
            return Wording(f"{opening} was {definite(phrase)}?", phrase)
        if has(f"(?:{_QUANTITIES})$", parts[0]):
            return Wording(f"What was {definite(phrase)}?", phrase)
    if has(f"{_ABOUT_PEOPLE}|percent", question) and fits("[Nnjx]{1,3}", phrase):
        is_one = re.fullmatch(_A_PEOPLE, phrase.split()[-1], re.IGNORECASE)
        return how_many(phrase, f"{people} were {phrase}") if is_one else None
    if fits(f"d{PLACES}|d[gN].*", phrase) and has(
        "how many (?:more|fewer) (?:were|died)", question
    ):
        return how_many(phrase, phrase if has("died", phrase) else f"were {phrase}")
    return _ask_count(phrase, question, people)


def _ask_count(phrase: str, question: str, people: str) -> Wording | None:
    """For a phrase that opens with the things that are counted."""
    units = re.match(rf"(?:{_UNITS} (?:of (?:the )?)?)?", phrase)[0]  # type: ignore[index]
    things, subject = phrase[len(units) :], f"(?:{NOUN_PHRASE}|)" if units else PLURAL_PHRASE
    if phrase == "percent" or fits("[^POBHd]*'.*", things):
        return None  # "How many Ivo's passes"
    # Is "people killed" a noun phrase, a passive without its "were", or like "people walked"?
    if parts := split(f"({PLURAL_PHRASE})(d{PLACES})", things):
        if has(f"{re.escape(things)} (?:were|are|did)", question):
            return how_many(phrase, f"{phrase} were there")
        if has(f"{re.escape(parts[0])} were", question):
            return how_many(f"{units}{parts[0]} were {parts[1]}")
    if fits(".*O.*x", things) and has(f"{re.escape(things.split()[-1])} have", question):
        return how_many(f"{phrase} have")  # "does the party" only looks whole
    if clause := split(f"{subject}{PLACES}({_CLAUSE})", things):
        whole = " ".join(with_lost_verb(phrase.split()))
        guessed = whole != phrase and not has("ha(?:ve|s|d)", question)
        singular = clause[0].startswith(("was ", "is ")) and not units.startswith("percent of")
        return None if guessed or singular else how_many(whole)
    passive = r"(?:married|registered|aged|called|named|related|employed) (?:with|as|to|in)|\w+ by"
    if fits(f"{subject}{PLACES}{_ACTION}", things) and not has(passive, things):
        return how_many(phrase)
    if not (
        parts := split(f"({PLURAL_PHRASE}(?:F{NOUN_PHRASE})?(?:g[rj]?{PLACES})?)({PLACES})", things)
    ):
        return None
    if has(rf"(?!amount|number|percentage|population|share)(?:{_QUANTITIES})s?", question):
        return None  # beside "life expectancy for women", "men" is no count
    if "percent" in units or (people != "people" and (has("people$", phrase) or phrase.istitle())):
        return Wording(f"What was the percentage of {things}?", phrase)
    return how_many(phrase, f"{units}{parts[0]} were there {parts[1]}")
