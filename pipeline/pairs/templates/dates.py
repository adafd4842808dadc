"""Asking when one of a question's events happened."""

import re

from pipeline.lexicon import inflect, lemmas
from pipeline.pairs.templates.grammar import NOUN_PHRASE, PLACES, classes, definite, fits, split
from pipeline.pairs.templates.phrasing import EVENTS, Wording, ask_when
from pipeline.programs.context import Rejected, has
from pipeline.programs.options import EARLIER, LATER, split_options

_CUE = rf"(?:the |most )?(?:{EARLIER}|{LATER})"
_HAPPENED = r"(?:happen\w*|occur+ed|came|took place|was|is|were)"
_SUBJECT = f"(?:p|D?[jN#nx's]*[Nnxs]{PLACES}(?:C{NOUN_PHRASE})?)"
_END = "[^?OB]*(?<![PFDCR])"
_ACTIVE, _PASSIVE = f"{_SUBJECT}r?[vxH]{_END}", f"{_SUBJECT}r?d{_END}"
_LONGEST = 20  # words
_OTHER_EVENTS = frozenset(
    "armistice assault attack birth career ceasefire census ceremony clash conflict congress "
    "conquest coup death diet dynasty earthquake election era event expedition famine fire game "
    "mutiny olympics pact peace period plague raid reign riot rule sack season skirmish strike "
    "truce victory".split()
)


def ask_date(argument: str, question: str, consumer: str) -> Wording | None:
    """`consumer` is the module that reads the date."""
    if consumer.endswith("single") and has("spend|take", question):
        # The clause needs its "years", unless it says what it took them to do.
        parts = split(f"({_SUBJECT})P([vxH]{_END})", argument) if has("it take", question) else None
        return _did(" ".join(parts), question) if parts and f"{parts[0]} to " in argument else None
    if re.search(r" last(?: for)?\W*$", question) and consumer.endswith("single"):
        # Whatever lasts is an event.
        if not (parts := split(f"({NOUN_PHRASE})({PLACES}(?:Rd[^?]*)?)r?", argument)):
            return None
        event, be = " ".join(parts).strip(), "were" if fits(".*s", parts[0]) else "was"
        return Wording(f"When {be} {definite(event)}?", event)
    if "compare" in consumer:
        try:
            lead, _ = split_options(question.rstrip("?. "))
        except Rejected:
            return _event(argument, question)
        lead = lead.strip().rstrip(",:")
        happened = rf"(?:which|what)(?: [\w-]+){{0,3}}? {_HAPPENED} {_CUE}(?: in time)?"
        if not re.fullmatch(happened, lead, re.IGNORECASE):
            return _in_frame(argument, lead)
    return _event(argument, question)


def _in_frame(option: str, lead: str) -> Wording | None:
    """From "Who died later" and "Aldric"."""
    asked = re.fullmatch(rf"(?:which|what|who) (.+) {_CUE}", lead, re.IGNORECASE)
    if not asked or has("happened|occurred", lead) or not fits(NOUN_PHRASE + PLACES, option):
        return None
    option = definite(option) if has("|".join(EVENTS), option) else option
    if parts := split(rf"[jNnxs]*(B)(d{PLACES})", asked[1]):
        whole = f"{option} {parts[1]}"
        return Wording(f"When {parts[0]} {whole}?", whole)
    if parts := split(rf"[jNnxs]*(d)((?:{NOUN_PHRASE})?{PLACES})", asked[1]):
        whole = f"{option} {lemmas(parts[0]).get('VERB', parts[0])} {parts[1]}".strip()
        return Wording(f"When did {whole}?", whole)
    if parts := split(rf"[jNnxs]*O({_SUBJECT}[vx][Pr]?)", asked[1]):
        whole = f"{parts[0]} {option}"
        return Wording(f"When did {whole}?", whole)
    return None


def _did(clause: str, question: str) -> Wording:
    if has("|".join(EVENTS), clause.split()[0]) or f"the {clause.split()[0]}" in question:
        clause = definite(clause)
    return Wording(f"When did {clause}?", clause)


def _event(argument: str, question: str) -> Wording | None:
    before = re.search(rf"\b(did|was|were) (the )?{re.escape(argument)}", question)
    if before and len(argument.split()) <= _LONGEST:  # the question has already inverted it
        whole = (before[2] or "") + argument
        if fits(_ACTIVE if before[1] == "did" else f"{_PASSIVE}|N+P{_END}", whole):
            return Wording(f"When {before[1]} {whole}?", whole)
    if fits(f"{_SUBJECT}g[DPN].*d.*", argument):
        return None  # "villages belonging to Ulm rebelled" has a verb too many for us
    if parts := split(rf"({_SUBJECT})(g)(d{_END}|[DPNpr]{_END}|)", argument):
        subject, verb, rest = parts  # "Aldric fleeing to Tolna"
        if "NOUN" not in lemmas(verb) or (subject[-1] != "s" and subject.split()[-1].istitle()):
            past = "was" if verb == "being" else inflect(lemmas(verb)["VERB"], "VBD")
            argument = f"{subject} {past} {rest}".strip()
    wording = ask_when(argument, question)
    opening, words = wording.question.split()[1], wording.argument
    if len(words.split()) > _LONGEST or "?" in classes(words) or words.startswith("someone "):
        return None
    if opening == "did":
        bare = words.removeprefix("the ")
        if not has("|".join([*EVENTS, re.escape(f"the {bare.split()[0]}")]), question):
            words = bare  # the question does without the article
        return Wording(f"When did {words}?", words) if fits(_ACTIVE, words) else None
    if opening not in ("was", "were"):
        return None
    if fits(_PASSIVE, words):
        return wording
    parts = split(f"({NOUN_PHRASE})({PLACES})", words)
    return wording if parts and _is_event(parts[0], parts[1]) else None


def _is_event(noun_phrase: str, rest: str) -> bool:
    """Not a person, a place or a thing, of which "When was ...?" asks nothing."""
    head = noun_phrase.split()[-1].lower()
    noun = lemmas(head).get("NOUN", head)
    named = has("|".join(EVENTS), noun_phrase)
    abstract = re.search(r"(?:ion|ment|ing|[ae]nce|ure|[vsw]al|age)$", noun) and head in noun_phrase
    acts = "VERB" in lemmas(noun) and head in noun_phrase and (rest or "'" in noun_phrase)
    return bool(named or abstract or acts or noun in EVENTS | _OTHER_EVENTS)
