"""Asking for the number of one option of a comparison."""

import re

from pipeline.pairs.lexicon import lemmas
from pipeline.pairs.templates._amounts import ask_phrase, how_many, in_frame, without_asides
from pipeline.pairs.templates._grammar import NOUN_PHRASE, PLACES, PLURAL_PHRASE, fits, split
from pipeline.pairs.templates.phrasing import Wording
from pipeline.programs._ellipsis import AGE, NAME, YEAR
from pipeline.programs.context import Rejected, has
from pipeline.programs.options import split_options
from pipeline.programs.phrases import LEAST, LESS, MORE, MOST, PLAY

_CUE = rf"(?:{MORE}|{LESS}|{MOST}|{LEAST})"
_WHICH = r"(?:in )?(?:which|what|who)(?: [\w-]+){0,2}?"
_SIZE = r"(?:\w+ )?(?:of|in) the population|people|of|population|group|percentage"


def ask_option(option: str, question: str) -> Wording | None:
    question, option = without_asides(question), without_asides(option)
    try:
        lead, options = split_options(question)
    except Rejected:
        return ask_phrase(option, question)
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


def _match(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text, re.IGNORECASE)


def _inline(asked: str, question: str) -> Wording | None:
    """From a yes-or-no question with one option left, as in "Were more people Irish"."""
    if match := _match(rf"\w+ there {_CUE} (?:people ({AGE})|(.+))", asked):
        return ask_phrase(match[1] or match[2], question)
    if match := _match(rf"(?:was|is) (.+) {_CUE} (?!similar)(.+)", asked):
        return ask_phrase(f"{match[1]} {match[2]}", question)
    if match := _match(rf"(were|are|did|do) {_CUE} (.+)", asked):
        aged = _match(rf"(people) ({AGE})", match[2])
        parts = aged.groups() if aged else split(f"({PLURAL_PHRASE}{PLACES}(?!F))(.+)", match[2])
        return in_frame(f"{parts[0]} {match[1].lower()}", parts[1]) if parts else None
    if match := _match(rf"did (.+) have (?:the|an?) {_CUE} (.+) (in {YEAR})", asked):
        return ask_phrase(f"{match[2]} of {match[1]} {match[3]}", question)
    if match := _match(rf"(did|do|does) (.+ \w+) {_CUE} (.+)", asked):
        parts = split(f"({PLURAL_PHRASE})({PLACES})", match[3])
        if parts and fits(f"{NOUN_PHRASE}[vxH]", match[2]):
            return how_many(f"{parts[0]} {match[1].lower()} {match[2]} {parts[1]}")
    return None


def _after_question(option: str, lead: str, question: str) -> Wording | None:
    """For an option that follows a whole question, as in "Which team had more yards, A or B?"."""
    dated = re.fullmatch(YEAR, option)
    if dated and (match := _match(rf"{_WHICH} year ((?:did|was|were) .+)", lead)):
        return _inline(f"{match[1]} in {option}", question)
    if dated and (match := _match(rf"{_WHICH} year had (?:the|an?) {_CUE} (.+)", lead)):
        return ask_phrase(f"{match[1]} in {option}", question)
    if match := _match(rf"{_WHICH} (?:were|are) there {_CUE} of( in .+)?", lead):
        return ask_phrase(option + (match[1] or ""), question)
    if match := _match(rf"{_WHICH} (did .+ {_CUE}) of", lead):
        return _inline(f"{match[1]} {option}", question)
    if has("languages?", lead) and has("spoken|speakers|speak", lead) and fits("N+", option):
        return how_many(f"speak {option}", f"people speak {option}")
    if re.search(rf"\b{_CUE}(?: (?:{_SIZE}))?(?: (?:for|in) (?:the )?\w+)?$", lead, re.IGNORECASE):
        plain = has("is|was|are|were|had|has|ma[dk]es? up", lead) and not has(r"did|\w+ed", lead)
        # "Which fort is larger" counts no Ems.
        counted = option.islower() or not _match(r"(?:which|what) (?!group)\w+ (?:is|was) .+", lead)
        return ask_phrase(option, question) if plain and counted else None
    owns = _match(rf"{_WHICH} (?!is |was |are |were )(\w+)( for)? (?:the |an? )?{_CUE} (.+)", lead)
    if not owns or not fits("[Hdx]", verb := owns[1].lower()):
        return None
    if dated:
        return ask_phrase(f"{owns[3]} in {option}", question) if verb in ("had", "has") else None
    if not re.fullmatch(rf"(?:the )?(?:{NAME}|49ers)|the \w+ \w+|(?:fe)?males|(?:wo)?men", option):
        return None
    if parts := split(f"({PLURAL_PHRASE})({PLACES})", owns[3]):
        action = lemmas(verb).get("VERB", verb) + (owns[2] or "")
        team = "the " * fits("N?s", option) * has("team|points", lead)
        return how_many(f"{parts[0]} did {team}{option} {action} {parts[1]}")
    if not (parts := split(f"([jnx]+)((?:P(?:{NOUN_PHRASE}|#))?)", owns[3])):
        return None
    named = f"{option}'s {parts[0]}" if has(PLAY, parts[0]) else f"{parts[0]} of {option}"
    return ask_phrase(f"{named} {parts[1]}".strip(), question)
