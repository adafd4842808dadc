"""Asking for one of the numbers that a question adds, subtracts or compares.

An operand such as "Irish" means little alone, so its partner borrows from the rest of the question.
"""

import re

from pipeline.lexicon import inflect, lemmas
from pipeline.pairs.templates.grammar import (
    NOUN_PHRASE,
    PLACES,
    PLURAL_PHRASE,
    definite,
    fits,
    split,
)
from pipeline.pairs.templates.phrasing import Wording, with_lost_verb
from pipeline.programs.context import Rejected, has
from pipeline.programs.ellipsis import AGE, NAME, YEAR, completed
from pipeline.programs.options import split_options
from pipeline.programs.phrases import LEAST, LESS, MORE, MOST, PLAY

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
# What may follow a subject, in the letters of `grammar.py`.
_PREDICATE = "[^?OB]*[^?OBPFDCR]"
_CLAUSE = f"O{NOUN_PHRASE}[^?]*|BT{PLACES}|B[^?OBT]*[^?OBPFDCR]|H{_PREDICATE}"
_ACTION = "(?:d[DNsnx#rj]|d(?=P)|[vx][DNPr]|d$)[^?OB]*(?<![PFDCR])"
_STATE = f"(?:{NOUN_PHRASE}|[jN]*j){PLACES}|(?:[nxN]*[sn])?[dgP]{_PREDICATE}|d|P.*C[?]s"
_CUE = rf"(?:{MORE}|{LESS}|{MOST}|{LEAST})"
_WHICH = r"(?:in )?(?:which|what|who)(?: [\w-]+){0,2}?"
_SIZE = r"(?:\w+ )?(?:of|in) the population|people|of|population|group|percentage"
_LONGEST = 16  # words


def ask_operand(argument: str, question: str, arguments: list[str]) -> Wording | None:
    """For an operand of a sum or difference. `arguments` are those of all the `find`s."""
    question, argument = _without_asides(question), _without_asides(argument)
    operands = sorted(map(_without_asides, arguments), key=lambda a: question.find(a) % 10**6)
    # "How many people were not Irish or Danish" has a slot for each of a list.
    if opening := re.search(
        r"\bhow many (.*?)(?:(?:n't| not)(?: either)?| either) ", question, re.I
    ):
        rest = question[opening.end() :]
        if argument in (listed := [text for text in operands if text and text in rest]):
            item = completed(listed[0], argument) if argument != listed[0] else argument
            trimmed_off = rest[: rest.index(listed[0])]
            trimmed_off *= fits("[PFHD]+", trimmed_off) and not fits("[PHB].*", item)
            return _in_frame(opening[1], trimmed_off + item)
    first, last = operands[0], operands[-1]
    for other in (first, last) if len(argument.split()) == 1 else (first,):
        if other != argument and (whole := completed(other, argument)) != argument:
            return _ask_phrase(whole, question)
    if argument != first and argument.istitle() and fits("[^N].*[BO][^T].*|[^N].*PN.*", first):
        return None  # "births were to whites and Hispanics" counts no Hispanics
    # "More Reds than Germans were killed": the last one has the verb of all.
    shared = split(f"{PLURAL_PHRASE}((?:B[dTP]|d[PN]).*)", last)
    if shared and argument != last and fits(PLURAL_PHRASE, argument):
        argument = f"{argument} {shared[0]}"
    if (year := re.search(rf" in {YEAR}$", last)) and not re.search(YEAR, argument):
        argument += year[0]
    return _ask_phrase(argument, question)


def ask_option(option: str, question: str) -> Wording | None:
    """For one option of a comparison."""
    question, option = _without_asides(question), _without_asides(option)
    try:
        lead, options = split_options(question)
    except Rejected:
        return _ask_phrase(option, question)
    if option not in options or has("or", lead):
        return None
    if not _match(r"(?:were|are|was|is|did|do|does|where) .+", question):
        return _after_question(option, lead.strip(), question)
    size, last = len(option.split()), options[-1].split()
    if len(last) > size and not re.fullmatch(AGE, options[-1]):
        if size > 1 or len(options) > 2:
            return None
        option = " ".join([option, *last[1:]])  # "Burmese or Thai people killed"
    return _inline(f"{question[: question.index(options[0])].rstrip(' ,:')} {option}", question)


def _inline(asked: str, question: str) -> Wording | None:
    """From a yes-or-no question with one option left, as in "Were more people Irish"."""
    if match := _match(rf"\w+ there {_CUE} (?:people ({AGE})|(.+))", asked):
        return _ask_phrase(match[1] or match[2], question)
    if match := _match(rf"(?:was|is) (.+) {_CUE} (?!similar)(.+)", asked):
        return _ask_phrase(f"{match[1]} {match[2]}", question)
    if match := _match(rf"(were|are|did|do) {_CUE} (.+)", asked):
        aged = _match(rf"(people) ({AGE})", match[2])
        parts = aged.groups() if aged else split(f"({PLURAL_PHRASE}{PLACES}(?!F))(.+)", match[2])
        return _in_frame(f"{parts[0]} {match[1].lower()}", parts[1]) if parts else None
    if match := _match(rf"did (.+) have (?:the|an?) {_CUE} (.+) (in {YEAR})", asked):
        return _ask_phrase(f"{match[2]} of {match[1]} {match[3]}", question)
    if match := _match(rf"(did|do|does) (.+ \w+) {_CUE} (.+)", asked):
        parts = split(f"({PLURAL_PHRASE})({PLACES})", match[3])
        if parts and fits(f"{NOUN_PHRASE}[vxH]", match[2]):
            return _how_many(f"{parts[0]} {match[1].lower()} {match[2]} {parts[1]}")
    return None


def _after_question(option: str, lead: str, question: str) -> Wording | None:
    """For an option that follows a whole question, as in "Which team had more yards, A or B?"."""
    dated = re.fullmatch(YEAR, option)
    if dated and (match := _match(rf"{_WHICH} year ((?:did|was|were) .+)", lead)):
        return _inline(f"{match[1]} in {option}", question)
    if dated and (match := _match(rf"{_WHICH} year had (?:the|an?) {_CUE} (.+)", lead)):
        return _ask_phrase(f"{match[1]} in {option}", question)
    if match := _match(rf"{_WHICH} (?:were|are) there {_CUE} of( in .+)?", lead):
        return _ask_phrase(option + (match[1] or ""), question)
    if match := _match(rf"{_WHICH} (did .+ {_CUE}) of", lead):
        return _inline(f"{match[1]} {option}", question)
    if has("languages?", lead) and has("spoken|speakers|speak", lead) and fits("N+", option):
        return _how_many(f"speak {option}", f"people speak {option}")
    if re.search(rf"\b{_CUE}(?: (?:{_SIZE}))?(?: (?:for|in) (?:the )?\w+)?$", lead, re.IGNORECASE):
        plain = has("is|was|are|were|had|has|ma[dk]es? up", lead) and not has(r"did|\w+ed", lead)
        # "Which fort is larger" counts no Ems.
        counted = option.islower() or not _match(r"(?:which|what) (?!group)\w+ (?:is|was) .+", lead)
        return _ask_phrase(option, question) if plain and counted else None
    owns = _match(rf"{_WHICH} (?!is |was |are |were )(\w+)( for)? (?:the |an? )?{_CUE} (.+)", lead)
    if not owns or not fits("[Hdx]", verb := owns[1].lower()):
        return None
    if dated:
        return _ask_phrase(f"{owns[3]} in {option}", question) if verb in ("had", "has") else None
    if not re.fullmatch(rf"(?:the )?(?:{NAME}|49ers)|the \w+ \w+|(?:fe)?males|(?:wo)?men", option):
        return None
    if parts := split(f"({PLURAL_PHRASE})({PLACES})", owns[3]):
        action = lemmas(verb).get("VERB", verb) + (owns[2] or "")
        team = "the " * fits("N?s", option) * has("team|points", lead)
        return _how_many(f"{parts[0]} did {team}{option} {action} {parts[1]}")
    if not (parts := split(f"([jnx]+)((?:P(?:{NOUN_PHRASE}|#))?)", owns[3])):
        return None
    named = f"{option}'s {parts[0]}" if has(PLAY, parts[0]) else f"{parts[0]} of {option}"
    return _ask_phrase(f"{named} {parts[1]}".strip(), question)


def _match(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text, re.IGNORECASE)


def _without_asides(text: str) -> str:
    for aside, replacement in _ASIDES.items():
        text = re.sub(aside, replacement, text, flags=re.IGNORECASE)
    return text.strip("?. ")


def _how_many(argument: str, words: str = "") -> Wording:
    return Wording(f"How many {' '.join((words or argument).split())}?", argument.strip())


def _in_frame(frame: str, item: str) -> Wording | None:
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
        return _how_many(said, f"{subject} {said}")
    if fits(_STATE, item) or re.fullmatch(AGE, item) or item.startswith("someone "):
        return _how_many(item, f"{frame} {'a ' * fits('[jn]+n[PF].*', item)}{item}")
    return None


def _ask_phrase(phrase: str, question: str) -> Wording | None:
    """For a phrase that stands alone."""
    phrase = re.sub(r"^the |^of (?:the )?", "", phrase, flags=re.IGNORECASE)
    phrase = re.sub(r"^percentages?(?! points)", "percent", phrase)
    people = "percent of people" if has(r"percent\w*|per cent", question) else "people"
    if re.fullmatch(AGE, phrase) and has(f"ages?|old|older|{_ABOUT_PEOPLE}", question):
        aged = "aged " * bool(re.fullmatch(r"[\d-]+|\d+ to \d+", phrase))
        return _how_many(phrase, f"{people} were {aged}{phrase}")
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
        return _how_many(phrase, f"{people} were {phrase}") if is_one else None
    if fits(f"d{PLACES}|d[gN].*", phrase) and has(
        "how many (?:more|fewer) (?:were|died)", question
    ):
        return _how_many(phrase, phrase if has("died", phrase) else f"were {phrase}")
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
            return _how_many(phrase, f"{phrase} were there")
        if has(f"{re.escape(parts[0])} were", question):
            return _how_many(f"{units}{parts[0]} were {parts[1]}")
    if fits(".*O.*x", things) and has(f"{re.escape(things.split()[-1])} have", question):
        return _how_many(f"{phrase} have")  # "does the party" only looks whole
    if clause := split(f"{subject}{PLACES}({_CLAUSE})", things):
        whole = " ".join(with_lost_verb(phrase.split()))
        guessed = whole != phrase and not has("ha(?:ve|s|d)", question)
        singular = clause[0].startswith(("was ", "is ")) and not units.startswith("percent of")
        return None if guessed or singular else _how_many(whole)
    passive = r"(?:married|registered|aged|called|named|related|employed) (?:with|as|to|in)|\w+ by"
    if fits(f"{subject}{PLACES}{_ACTION}", things) and not has(passive, things):
        return _how_many(phrase)
    if not (
        parts := split(f"({PLURAL_PHRASE}(?:F{NOUN_PHRASE})?(?:g[rj]?{PLACES})?)({PLACES})", things)
    ):
        return None
    if has(rf"(?!amount|number|percentage|population|share)(?:{_QUANTITIES})s?", question):
        return None  # beside "life expectancy for women", "men" is no count
    if "percent" in units or (people != "people" and (has("people$", phrase) or phrase.istitle())):
        return Wording(f"What was the percentage of {things}?", phrase)
    return _how_many(phrase, f"{units}{parts[0]} were there {parts[1]}")
