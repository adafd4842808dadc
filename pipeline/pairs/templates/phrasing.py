"""Grammatical questions about a `find` argument, whether it is a noun phrase or a clause.

Each function returns a question and those of its words that are the partner's own argument.
`question` is the one that the argument was cut from, which shows the word that it followed.
"""

import re
from typing import NamedTuple

from pipeline.lexicon import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    PRONOUNS,
    RELATIVES,
    inflect,
    is_gerund,
    is_past,
    is_plural,
    lemmas,
)

_BE = ("is", "are", "was", "were")
_DO = ("did", "does", "do")
_TIME_OPENING = re.compile(
    r"^(?:(?:the )?(?:year|date|day|month)s? (?:when|that|of|in which) |(?:year|when) )", re.I
)
_SINGLE = re.compile(r"^(?:first|second|third|last|final|\w{3,}est)$", re.I)
# After these, "the king died"; after other verbs with no object, "the treaty [was] signed".
_INTRANSITIVE = frozenset(
    "abdicate appear arrive begin capitulate cease collapse commence continue die emerge end "
    "erupt escape expire fail finish happen land marry occur open peak rebel resign resume retire "
    "retreat return revolt sail score start stop surrender".split()
)
# Names that end in these take "the".
EVENTS = frozenset(
    "act agreement battle campaign conference crisis crusade massacre offensive rebellion revolt "
    "revolution siege treaty uprising war wars".split()
)
_AFTER_A_NOUN = ("out", "up", "longer", "shorter", "not", "per")
_UNCOUNTED = frozenset(
    "control percent percentage population income infantry cavalry artillery land money "
    "yardage".split()
)


class Wording(NamedTuple):
    question: str
    argument: str


def ask_all(argument: str, question: str, condition: str = "") -> Wording:
    """As in "What were the touchdown passes?" and "Which field goals did Gould kick?"."""
    if _word_before(argument, question) in _DO:
        clause = ask_when(argument, question)
        return clause._replace(question=f"{clause.question[:-1]} {condition}".strip() + "?")
    words = _without_light_verb(_tidied(argument))
    if _opens_with_action(words):
        if _opens_with_noun(words[1:]) and words[1].lower() not in DETERMINERS:
            head = 1 + _head(words[1:])
            words[head] = words[head] if _ends_name(words, head) else _plural(words[head])
        return _ask("Who", words, condition)
    if not _opens_with_noun(words) or _ends_name(words, head := _head(words)):
        return _ask("What was said about", words, condition)
    if any(_SINGLE.match(word) for word in words[: head + 1]) and not is_plural(words[head]):
        return _ask(f"What was {_article(words, head)}", words, condition)
    words[head] = _plural(words[head])
    if not _is_question_body(words, head):
        be = "were" if is_plural(words[head]) else "was"
        return _ask(f"What {be} {_article(words, head)}", words, condition)
    words = with_lost_verb(words)
    if condition.startswith("of "):
        split = _ask("Which", [*words[: head + 1], condition, *words[head + 1 :]])
        return split._replace(argument=" ".join(words))
    return _ask("Which", words, condition)


def ask_one(argument: str, question: str, rank: str, condition: str = "") -> Wording | None:
    """As in "What was the longest touchdown pass?". None where there is no noun to rank."""
    words, opening = _without_light_verb(_tidied(argument)), []
    if _opens_with_action(words):
        opening, words = words[:1], _tidied(" ".join(words[1:]))
    if not _opens_with_noun(words) or _word_before(argument, question) in _DO:
        return None
    head = _head(words)
    if _ends_name(words, head) or words[0][0].isdigit() or words[0] == "two":
        return None
    if _is_question_body(words, head) and not (words := _as_relative(with_lost_verb(words), head)):
        return None
    if is_plural(words[head]) and words[head].lower() not in ("points", "yards", "people"):
        words[head] = _like(words[head], lemmas(words[head]).get("NOUN", words[head][:-1]))
    owner = max((at + 1 for at in range(head) if _owns(words[at])), default=0)
    ranked = [*words[:owner], rank, *words[owner:]]
    be = "were" if is_plural(words[head]) else "was"
    start = f"Who {opening[0]}" if opening else f"What {be}"
    asked = _ask(f"{start} {_article(words, head)}", ranked, condition)
    return asked._replace(argument=" ".join(opening + words))


def ask_when(argument: str, question: str) -> Wording:
    """As in "When was the Battle of Drumclog?" and "When did the king die?"."""
    text = _TIME_OPENING.sub("", argument.strip(" ?.,")) or argument
    words, before = text.split(), _word_before(text, question)
    if len(words) > 1 and words[0] == "being":
        words[:1], before = ["someone"], "was"
    if len(words) > 1 and words[0].lower() in (*_BE, *_DO):
        before = words.pop(0).lower()
    had_article = f"the {text}".lower() in question.lower()
    if words[0].lower() in ("the", "a", "an") and len(words) > 1:
        words[0] = words[0].lower()
    elif had_article:
        words.insert(0, "the")
    if words[0].islower() and _opens_with_verb(words):
        words.insert(0, "someone")
    at = _main_verb(words, after_do=before in _DO)
    subject = words[:at]
    head = _head(subject)
    if not had_article and _needs_article(subject, head):
        subject, head = ["the", *subject], head + 1
    be = "When were" if is_plural(subject[head]) and not _is_name(subject[head]) else "When was"
    if at is None:
        return _ask(be, subject)
    verb, rest = words[at].lower(), words[at + 1 :]
    if verb in _BE:
        return _ask(f"When {verb}", subject + rest)
    if rest and (verb in _DO or (verb in ("had", "has") and is_past(rest[0]))):
        return _ask(f"When {verb}", subject + rest)
    if before not in _DO and _is_passive(verb, rest, before):
        return _ask(be, [*subject, verb, *rest])
    return _ask("When did", [*subject, lemmas(verb).get("VERB", verb), *rest])


def _ask(opening: str, words: list[str], closing: str = "") -> Wording:
    argument = " ".join(words)
    return Wording(" ".join(f"{opening} {argument} {closing}".split()) + "?", argument)


def _word_before(argument: str, question: str) -> str:
    """The word, other than "the", that comes before the argument's first two."""
    opening = re.escape(" ".join(argument.split()[:2]))
    found = re.search(rf"\b(?!the\b)(\w+) (?:the )?{opening}", question, re.IGNORECASE)
    has_verb = any(map(_is_base_verb, argument.split()[1:]))
    return found[1].lower() if found and (has_verb or found[1].lower() not in _DO) else ""


def _without_light_verb(words: list[str]) -> list[str]:
    """Gives "field goal" for "kicked a field goal"."""
    light = words[0] in ("kicked", "scored", "made", "had", "got")
    if light and len(words) > 1 and _opens_with_noun(words[1:]):
        return _tidied(" ".join(words[1:]))
    return words


def _opens_with_action(words: list[str]) -> bool:
    """As in "caught a touchdown", where "who" can stand in front."""
    verb = words[0]
    past_tense = is_past(verb) and verb == inflect(lemmas(verb).get("VERB", verb), "VBD")
    return past_tense and len(words) > 1 and words[1] != "by"


def _ends_name(words: list[str], head: int) -> bool:
    word = words[head]
    if not _is_name(word) or is_plural(word) or _owns(word):
        return False
    return not _is_noun(word) or all(map(_is_name, words[: head + 1]))


def _owns(word: str) -> bool:
    return word.endswith(("'s", "s'")) or word.lower() in ("his", "her", "its", "their")


def _tidied(argument: str) -> list[str]:
    """Without an opening article, and with BREAK's "that Diaz did have" as "that Diaz had"."""
    text = re.sub(r"^(?:(?:all |of )*the|an?|all|each) (?=\S)", "", argument.strip(), flags=re.I)
    words = text.replace(" 's", "'s").strip(" ?,").split() or [argument]
    for at in range(len(words) - 2, 0, -1):
        relative = not RELATIVES.isdisjoint(words[:at])
        if relative and words[at] == "did" and _is_base_verb(words[at + 1]):
            words[at : at + 2] = [inflect(words[at + 1], "VBD")]
    return words


def _head(words: list[str]) -> int:
    """Where the opening noun phrase ends: "pass" in "touchdown pass of Cutler"."""
    for at in range(1, len(words)):
        word, previous = words[at], words[at - 1]
        if previous.lower() in DETERMINERS or previous.endswith(("'s", "s'")):
            continue
        if previous.endswith(","):
            return at - 1
        modifies = at + 1 < len(words) and words[at + 1].lower() not in FUNCTION_WORDS
        participle = word.islower() and (is_past(word) or is_gerund(word)) and not _is_noun(word)
        if word.lower() in FUNCTION_WORDS or word in _AFTER_A_NOUN:
            return at - 1
        if participle and (not modifies or (is_plural(previous) and previous.islower())):
            return at - 1
        if previous.islower() and is_plural(previous) and not _is_noun(word):
            return at - 1
    return len(words) - 1


def _opens_with_noun(words: list[str]) -> bool:
    if not words or words[0].lower() in FUNCTION_WORDS - DETERMINERS:
        return False
    is_verb = words[0].islower() and _opens_with_verb(words)
    return words[_head(words)][0].isalpha() and not is_verb


def _opens_with_verb(words: list[str]) -> bool:
    if not (is_past(words[0]) or is_gerund(words[0])):
        return False
    if len(words) == 1 or words[1] == "of":
        return is_past(words[0]) and not _is_noun(words[0])
    return words[1].lower() in FUNCTION_WORDS | {"him", "them"} or not words[1].islower()


def _is_question_body(words: list[str], head: int) -> bool:
    """As in "field goals did Gould kick", which only lacks its wh-word."""
    rest = words[head + 1 :]
    acts = len(rest) > 1 and is_past(rest[0])
    if acts and (_is_finite(rest[0]) or rest[1] in (*DETERMINERS, "up")):
        return True
    for word in rest:
        if word.lower() in RELATIVES or word.lower() in AUXILIARIES:
            return word.lower() in AUXILIARIES
    return False


def with_lost_verb(words: list[str]) -> list[str]:
    """Restore the verb that "brothers did Otto" lost when it was cut from its question."""
    at = next((at for at, word in enumerate(words) if word in _DO), None)
    if at is None or any(map(_is_base_verb, words[at + 2 :])):
        return words
    end = next((n for n in range(at + 2, len(words)) if words[n] in PREPOSITIONS - {"of"}), None)
    return [*words[:end], "have", *(words[end:] if end else [])]


def _as_relative(words: list[str], head: int) -> list[str]:
    """Turn "goal did Gould kick" into "goal that Gould kicked"; empty if it is not so simple."""
    verb, *rest = words[head + 1 :]
    if verb in _DO and rest and _is_base_verb(rest[-1]):
        return [*words[: head + 1], "that", *rest[:-1], inflect(rest[-1], "VBD")]
    return words[: head + 1] + rest if verb in _BE and rest and is_past(rest[0]) else []


def _main_verb(words: list[str], after_do: bool) -> int | None:
    for at, word in enumerate(words[1:], start=1):
        previous = words[at - 1].lower()
        if word.lower() in RELATIVES:
            break
        if not word.islower() or previous in DETERMINERS | PREPOSITIONS or previous.endswith("'s"):
            continue
        if word in AUXILIARIES or (previous in PRONOUNS and "VERB" in lemmas(word)):
            return at
        following = words[at + 1] if at + 1 < len(words) else "the"
        if after_do and _is_base_verb(word) and following != "of" and not _is_base_verb(following):
            return at
        if after_do and _is_base_verb(word) and not _is_noun(word):
            return at
        only_verb = set(lemmas(word)) == {"VERB"} and not is_gerund(word)
        if only_verb or (is_past(word) and not (_is_noun(word) and following == "of")):
            return at
        acts = words[at - 1].istitle() and following in DETERMINERS and "VERB" in lemmas(word)
        if acts and at + 1 < len(words) and not is_gerund(word):
            return at
    return None


def _is_passive(verb: str, rest: list[str], before: str) -> bool:
    lemma = lemmas(verb).get("VERB", verb)
    if not is_past(verb) or verb != inflect(lemma, "VBN"):
        return False
    if before in _BE or rest[:1] == ["by"] or verb != inflect(lemma, "VBD"):
        return True
    return not rest and lemma not in _INTRANSITIVE


def _is_finite(word: str) -> bool:
    """Whether a past form is a tense, as "died" is, and not a participle."""
    lemma = lemmas(word).get("VERB", word)
    active = lemma in _INTRANSITIVE or word != inflect(lemma, "VBN")
    return active and not _is_noun(word)


def _is_base_verb(word: str) -> bool:
    return word.islower() and lemmas(word).get("VERB") == word and word not in PREPOSITIONS


def _is_noun(word: str) -> bool:
    return "NOUN" in lemmas(word)


def _is_name(word: str) -> bool:
    return word[0].isupper() and not word.isupper()


def _article(words: list[str], head: int) -> str:
    """None before "his goal" or "Gould's goal"."""
    owned = words[0][0].isupper() and any(map(_owns, words[:head]))
    return "" if owned or words[0].lower() in DETERMINERS else "the"


def _needs_article(words: list[str], head: int) -> bool:
    """As "siege" and "Treaty of Ems" do, but not "king Otto", "Otto's death" or "Otto"."""
    if words[0].lower() in PRONOUNS | PREPOSITIONS or not _article(words, head):
        return False
    word = words[head]
    if not _is_name(word):
        return word[0].isalpha() and not word.isupper()
    return _is_noun(word) and (words[head + 1 : head + 2] == ["of"] or word.lower() in EVENTS)


def _plural(noun: str) -> str:
    if is_plural(noun) or noun.lower() in _UNCOUNTED or not noun[-1].isalpha():
        return noun
    if noun.lower() in ("td", "fg", "qb"):
        return f"{noun}s"
    if not _is_noun(noun) and not noun.islower():
        return noun
    return _like(noun, inflect(noun.lower(), "NNS")) if _is_noun(noun) or not lemmas(noun) else noun


def _like(original: str, word: str) -> str:
    return word.capitalize() if original.istitle() else word
