"""Giving the second of two parallel phrases the words that it leaves out.

In "more tons were shipped in 1890 than in 1880", the second stands for "tons were shipped in 1880".
"""

import re

from model.core.text import STOP_WORDS
from pipeline.programs.phrases import LEAST, MOST

YEAR = r"\b(?:1\d|20)\d\d(?:[-/]\d\d(?:\d\d)?)?\b"
_YEARS_OLD = r"(?: years?)?(?: of age| old)?"
AGE = (
    r"(?:(?:the )?age[ds]? (?:of )?|between (?:the ages of )?|from )?"
    rf"\d\d?(?: (?:to|and) |-)\d\d?\b{_YEARS_OLD}"
    rf"|(?:under|over|(?:younger|older) than) (?:(?:the )?age (?:of )?)?\d\d?\b{_YEARS_OLD}"
    rf"|(?:age[ds]? )?\d\d\b{_YEARS_OLD} (?:or|and) (?:older|over|younger|under)"
)
NAME = r"""(?:"[^"]+"|[A-Z][\w.'-]*(?: (?:of |de )?[A-Z][\w.'-]*)*)"""

_STOP_WORD = "|".join(sorted(STOP_WORDS))
_PREPOSITION = r"(?:in|at|on|for|from|by|to|with|as|during|against)"
_AUXILIARY = r"(?:were|are|was|is|did|do|does|had|have|has)"
_REPEATED_VERB = rf"^(?:(?:there|they|it|he|she) )?{_AUXILIARY} (?:there )?(?={_PREPOSITION} )"
_MODIFIER = rf"(?:(?:{YEAR} )?{NAME}|(?!(?:{_STOP_WORD}) )[\w-]+)"
_PEOPLE_NAME = r"[A-Z]\w+(?:ans?|ats?|ish|ese|tes?)"
_PEOPLE = "men|women|males|females"
_VERB = (
    "have|get|make|take|lose|win|score|receive|gain|use|hit|catch|throw|run|kick|last|produce"
    "|export|supply|spend|earn|send|lead|kill|hold|own|sell|play|account|add|grow|suffer"
)
_NEVER_IN_A_NAME = rf"{MOST}|{LEAST}|first|second|third|average|not|non|no|those|other|all"
_CONTENT = rf"(?!(?:{_STOP_WORD}|{_NEVER_IN_A_NAME})\b)[a-z][\w.'-]*"
_PHRASE = rf"(?:the )?{_CONTENT}(?: {_CONTENT}){{0,3}}?"
_PLURAL = r"(?:\w+[^\Wsui]s|\w*men|people|children)\b"
_NATIONALITY = r"\w{2,}(?:ian|can|man|ish|ese|lander|cratic)"


def completed(full: str, part: str) -> str:
    """`part` in the place that it has in `full`, or as it is where that place is not clear."""
    full, short = (" ".join(text.split()).strip(" ,?") for text in (full, part))
    short = re.sub(_REPEATED_VERB, "", short)
    for rule in (_year, _age, _preposition, _name, _same_noun, _same_subject, _other_people):
        if short and (whole := rule(full, short)):
            return whole
    return part


def completed_without_case(full: str, part: str) -> str:
    """`completed`, for text in lower case, where only its place shows what is a name."""
    if (whole := completed(full, part)) != part:
        return whole
    full, short = (" ".join(text.split()).strip(" ,?") for text in (full, part))
    return _other_doer(full, short) or _other_name(full, short) or part


def _swap_last(pattern: str, full: str, new: str) -> str | None:
    found = list(re.finditer(pattern, full))
    return f"{full[: found[-1].start()]}{new}{full[found[-1].end() :]}" if found else None


def _year(full: str, part: str) -> str | None:
    match = re.fullmatch(rf"(?:in )?(?:the )?(?:year )?({YEAR})(?: season| in percent)?", part)
    return match and _swap_last(YEAR, full, match[1])


def _age(full: str, part: str) -> str | None:
    match = re.fullmatch(rf"(?:(?:were|are) )?({AGE})", part)
    return match and _swap_last(rf"(?<= )(?:{AGE})", full, match[1])


def _preposition(full: str, part: str) -> str | None:
    """As in "voted for Orr than for Nash". A later "in 1990" is shared too."""
    if not (match := re.match(rf"({_PREPOSITION}) ", part)):
        return None
    opening = "(?:in|at)" if match[1] in ("in", "at") else match[1]
    tail = rf"(?!.* {opening} (?!{YEAR}))" + (
        ".*" if re.search(YEAR, part) else rf".*?(?= in {YEAR}|$)"
    )
    return _swap_last(rf"(?<= ){opening} (?!{YEAR}|percent|terms){tail}", full, part)


def _name(full: str, part: str) -> str | None:
    """The doer after "did", or else the last name, unless that name is what is counted."""
    if not (match := re.fullmatch(rf"((?:the )?{NAME})(?: did| does| do)?( in .+)?", part)):
        return None
    doer = rf"(?:(?<=\bdid )|(?<=\bdoes )|(?<=\bdo ))(?:the )?{NAME}(?: people)?"
    if whole := _swap_last(doer, full, match[1]):
        return whole + (match[2] or "")
    if match[2]:
        return None
    # "More Whites lived in Ulm than Asians" keeps Ulm.
    if re.search(rf"{_PEOPLE_NAME}$", part) and re.search(
        rf"{_PEOPLE_NAME} .*\b(?:in|at) [A-Z]", full
    ):
        return None
    first = re.match(rf"{NAME}\b(?P<noun> (?!{_AUXILIARY}\b|{_PREPOSITION}\b)[a-z]+)?", full)
    if not first:
        return _swap_last(rf"(?<= )(?:the )?{NAME}", full, match[1])
    return match[1] + full[first.start("noun") :] if first["noun"] and part[-1] != "s" else None


def _same_noun(full: str, part: str) -> str | None:
    """As in "Portuguese knights were killed than Isabellian knights"."""
    ours = part.removeprefix("the ").split()
    if not 1 < len(ours) <= 4 or not STOP_WORDS.isdisjoint(ours):
        return None
    for size in range(1, len(ours)):
        noun = re.escape(" ".join(ours[size:]))
        if found := re.search(rf"(?<!\S)(?:{_MODIFIER} ){{1,{size}}}{noun}\b", full):
            repeats = ours[0] in full[: found.start()].split()
            return None if repeats else full[: found.start()] + " ".join(ours) + full[found.end() :]
    return None


def _same_subject(full: str, part: str) -> str | None:
    """As in "people drove alone than carpooled"."""
    subject = re.match(rf"(.+?) (?:{_AUXILIARY}(?! there)|\w\w+[^e]ed|drove|spoke|speak)\b", full)
    verb = re.match(
        r"(?:were|are|had|have) (?!there)|(?:[a-z]{2,}[^e]ed|drove|spoke|speak)\b(?! [a-z]+s\b)",
        part,
    )
    return f"{subject[1]} {part}" if subject and verb and " did " not in full else None


def _other_people(full: str, part: str) -> str | None:
    if not re.match(rf"(?:{_PEOPLE})\b", part):
        return None
    return _swap_last(rf"(?:(?<= of )|(?<= for )|(?<= on ))(?:{_PEOPLE})\b", full, part)


def _other_doer(full: str, part: str) -> str | None:
    """As in "men did the danes lose than the swedes". What is counted, "than ships", is no doer."""
    match = re.fullmatch(rf"({_PHRASE})( did| does| do)?( in .+)?", part)
    if not match or not (match[2] or _may_be_a_name(match[1])):
        return None
    for verb in (rf"(?:{_VERB})\b", rf"{_CONTENT}(?:$| {_PREPOSITION} | the )"):
        doer = rf"(?:(?<=\bdid )|(?<=\bdoes )|(?<=\bdo )){_PHRASE}(?= {verb})"
        if whole := _swap_last(doer, full, match[1]):
            return whole + (match[3] or "")
    return None


def _other_name(full: str, part: str) -> str | None:
    """As in "danish voters were there than dutch", and "people live in ulm than bonn"."""
    if not re.fullmatch(_PHRASE, part):
        return None
    lead = r"as|speaks?|spoke|registered|(?:were|are|is|was)(?! \w+(?:ed|ing)\b)"
    if not re.search(rf"{_NATIONALITY}$", part):
        lead += "|in|from"
    elif re.match(rf"{_NATIONALITY} {_PLURAL}", full):
        return f"{part} {full.partition(' ')[2]}"
    last = re.fullmatch(rf"((?:.* )?(?:{lead}) ){_PHRASE}", full)
    return last[1] + part if last and _may_be_a_name(part) else None


def _may_be_a_name(phrase: str) -> bool:
    return phrase.startswith("the ") or not re.search(rf"\b(?:{_PLURAL}|\w{{3,}}ed)$", phrase)
