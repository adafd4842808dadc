"""Whether two arguments name the same thing, as far as their words and the passage can tell."""

import re
from collections import defaultdict
from difflib import get_close_matches
from itertools import chain, combinations, pairwise, takewhile

from model.core.text import sentences
from pipeline.english.lexicon import is_gerund, is_past, is_plural, lemmas, members
from pipeline.pairs.checking.terms import Kind, Term, content, listed, read_terms

SAME = "same"
UNDECIDED = "undecided"  # a few ordinary words differ, which may be a paraphrase

MAX_REWORDED = 2  # words on each side; more than that is no plain paraphrase
EVENT_WORDS = 3  # with fewer, a sentence may hold two events that fit
MISSPELT = 0.85  # how like one of the passage's words an unknown word must be
FIGURE_REACH = 3  # words between a thing and the figure that the passage gives for it

_DECISIVE = (Kind.NEGATION, Kind.NUMBER, Kind.PERIOD, Kind.ORDINAL, Kind.DIRECTION, Kind.LABEL)
_SCALES, _CURRENCIES = listed("scales"), listed("currencies")
_NATIONALITY = re.compile(r"(?:[ie]an|ican|ish|ese|ic)s?$")
_YEAR = re.compile(r"1\d{3}|20\d\d")


class Comparer:
    """Compares arguments about one passage."""

    def __init__(self, passage: str) -> None:
        by_sentence = [read_terms(passage[start:end]) for start, end in sentences(passage)]
        terms = [term for term in chain(*by_sentence) if term.word not in _CURRENCIES]
        self.sentences = [{term.key for term in sentence} for sentence in by_sentence]
        self.figures = [
            sum(term.kind is Kind.NUMBER and not _is_date(term) for term in sentence)
            for sentence in by_sentence
        ]
        self.words = {term.key for term in terms}
        self.names = {term.key for term in terms if term.word[0].isupper()} - {
            term.key for term in terms if term.word.islower()
        }
        self.counted = {
            near.key
            for at, term in enumerate(terms)
            if term.kind is Kind.NUMBER and not _YEAR.fullmatch(term.word)
            for near in terms[max(at - FIGURE_REACH, 0) : at + FIGURE_REACH + 1]
        }
        self.forenames: dict[str, set[str]] = defaultdict(set)
        for first, second in pairwise(terms):
            if first.kind is Kind.WORD and first.word.istitle() and second.word[0].isupper():
                self.forenames[second.key].add(first.key)

    def verdict(self, argument: str, other: str) -> str:
        """SAME, UNDECIDED, or the reason why they differ. Symmetric."""
        ours, theirs = self._read(argument, other)
        ours, theirs = _with_initials(ours, theirs), _with_initials(theirs, ours)
        extra, missing = self._unmatched(ours, theirs), self._unmatched(theirs, ours)
        kinds = {term.kind for term in (*extra, *missing)}
        if _joins_differ(argument, other) or _units_differ(ours, theirs):
            return Kind.NUMBER.value
        if self._is_one_event(ours, theirs) or self._is_one_event(theirs, ours):
            return SAME
        if not kinds.isdisjoint(_DECISIVE):
            return _first_difference(kinds, ours, theirs)
        one_word_each = len(content(ours)) == len(content(theirs)) == 1
        if one_word_each and _has_pronoun(ours) != _has_pronoun(theirs):
            return "names"  # "he executed" is one man, and "executed" all who were
        if any(map(self._is_name, (*extra, *missing))):
            return "names"
        if _roles_differ(ours, theirs) or _figures_cross(ours, theirs):
            return "roles"
        if _settings_differ(ours, theirs):
            return "siblings"
        if not extra and not missing:
            return SAME
        if any(_negates(a, b) or _negates(b, a) for a in extra for b in missing):
            return Kind.NEGATION.value
        if self._has_own_figure(extra) and self._has_own_figure(missing):
            return "siblings"
        nothing_shared = len(extra) == len(content(ours)) and len(missing) == len(content(theirs))
        if nothing_shared and len(extra) != len(missing):
            return "unrelated"
        if max(len(extra), len(missing)) > MAX_REWORDED:
            return "unrelated" if extra and missing else "narrower"
        if not (extra and missing) and any(map(self._narrows, (*extra, *missing))):
            return "narrower"
        return UNDECIDED

    def _read(self, *arguments: str) -> list[tuple[Term, ...]]:
        """As the passage spells them, and without a place it never names, if only one has that."""
        spelt = [tuple(map(self._respelt, read_terms(argument))) for argument in arguments]
        placeless = list(map(self._without_unknown_place, spelt))
        return spelt if all(a != b for a, b in zip(spelt, placeless, strict=True)) else placeless

    def _without_unknown_place(self, terms: tuple[Term, ...]) -> tuple[Term, ...]:
        for at in (at for at, term in enumerate(terms) if at and term.word == "in"):
            place = list(takewhile(lambda term: term.word.istitle(), terms[at + 1 :]))
            names = {term.key for term in place if term.kind is Kind.WORD}
            if names and self.words.isdisjoint(names):
                return (*terms[:at], *terms[at + 1 + len(place) :])
        return terms

    def _respelt(self, term: Term) -> Term:
        known = term.key in self.words or lemmas(term.word)
        if known or term.kind is not Kind.WORD or len(term.key) < 5:
            return term
        near = get_close_matches(term.key, sorted(self.words), 2, MISSPELT)
        return term._replace(key=near[0]) if len(near) == 1 else term

    def _unmatched(self, terms: tuple[Term, ...], others: tuple[Term, ...]) -> list[Term]:
        matched = {term.key for term in others}
        # "Feely" is "Jay Feely" unless the passage knows another Feely.
        matched |= {
            first.key
            for first, second in pairwise(terms)
            if second.key in matched and self.forenames.get(second.key) == {first.key}
            if self._is_name(second) and not _NATIONALITY.search(second.word.lower())
        }
        return list({t.key: t for t in content(terms) if t.key not in matched}.values())

    def _is_one_event(self, short: tuple[Term, ...], long: tuple[Term, ...]) -> bool:
        """Whether `short` already names one event, and `long` only adds who, where or when."""
        event, added = content(short), self._unmatched(long, short)
        if self._unmatched(short, long) or not added or len(event) < EVENT_WORDS:
            return False
        if _has_pronoun(short) and all(map(self._is_name, added)):
            return not _roles_differ(short, long)
        if any(term.kind in _DECISIVE and not _is_date(term) for term in added):
            return False
        if any(is_plural(term.word) and term.word.islower() for term in (short[0], *added)):
            return False  # a set, which more words can narrow
        if any(t.word.islower() and "VERB" in lemmas(t.word) and _is_verbal(t) for t in added):
            return False  # another verb is another event
        named = any(map(self._is_name, event)) or _has_pronoun(short)
        if not named or _roles_differ(short, long):
            return False
        overlaps = [sum(term.key in keys for term in event) for keys in self.sentences]
        best, *others = sorted(overlaps, reverse=True)
        at = overlaps.index(best)
        if best < len(event) - 1 or best in others or self.figures[at] > 1:
            return False
        return all(term.key in self.sentences[at] for term in added)

    def _is_name(self, term: Term) -> bool:
        capitalised, unknown = term.word[0].isupper(), not lemmas(term.word)
        return capitalised + unknown + (term.key in self.names) >= 2

    def _has_own_figure(self, terms: list[Term]) -> bool:
        """Near synonyms are different things to a passage that counts each of them."""
        return any(term.key in self.counted and not _is_verbal(term) for term in terms)

    def _narrows(self, term: Term) -> bool:
        return term.key in self.words and not _is_verbal(term)


def _is_date(term: Term) -> bool:
    return bool(_YEAR.fullmatch(term.word)) or term.key in members("@month")


def _has_pronoun(terms: tuple[Term, ...]) -> bool:
    return any(term.word in members("@person") for term in terms)


def _joins_differ(*arguments: str) -> bool:
    """As in "between 20 and 30" and "20 or 30"."""
    ours, theirs = (bool(re.search(r"\d or \d", argument)) for argument in arguments)
    return ours != theirs


def _is_verbal(term: Term) -> bool:
    return is_past(term.word) or is_gerund(term.word) or set(lemmas(term.word)) == {"VERB"}


def _units_differ(*arguments: tuple[Term, ...]) -> bool:
    """Five million may be shortened to five, but is not five thousand. Nor is $5 €5."""
    ours, theirs = (
        {
            lemmas(b.word).get("NOUN", b.word.lower().removesuffix("s")).replace("tre", "ter")
            for a, b in pairwise(terms)
            if a.kind is Kind.NUMBER or a.word.lower() in _SCALES
        }
        | {term.key for term in terms} & _CURRENCIES
        for terms in arguments
    )
    sorts = _SCALES, _CURRENCIES | listed("units")
    return any((ours - theirs) & sort and (theirs - ours) & sort for sort in sorts)


def _figures_cross(*arguments: tuple[Term, ...]) -> bool:
    """As in "5 wins and 3 losses" and "3 wins, 5 losses"."""
    ours, theirs = (
        {(a.key, b.key) for a, b in pairwise(terms) if (a.kind, b.kind) == (Kind.NUMBER, Kind.WORD)}
        for terms in arguments
    )
    return not {thing for _, thing in ours - theirs}.isdisjoint(thing for _, thing in theirs - ours)


def _first_difference(kinds: set[Kind], *arguments: tuple[Term, ...]) -> str:
    kind = next(kind for kind in _DECISIVE if kind in kinds)
    numbered_period = any(
        first.kind is Kind.ORDINAL and second.kind is Kind.PERIOD
        for terms in arguments
        for first, second in pairwise(terms)
    )
    return (Kind.PERIOD if kind is Kind.ORDINAL and numbered_period else kind).value


def _negates(term: Term, other: Term) -> bool:
    return term.word.lower() in {prefix + other.word.lower() for prefix in listed("prefixes")}


def _with_initials(terms: tuple[Term, ...], others: tuple[Term, ...]) -> tuple[Term, ...]:
    """Spell "EU" out where the other argument says "European Union"."""
    if not any(term.word.isupper() for term in terms):
        return terms
    named = [term for term in others if term.kind is not Kind.FILLER]
    runs = {
        "".join(term.word[0] for term in named[start:end]).upper(): named[start:end]
        for start, end in combinations(range(len(named) + 1), 2)
        if 2 <= end - start <= 5
    }
    known = {term.key for term in others}
    return tuple(
        full
        for term in terms
        for full in ([term] if term.key in known else runs.get(term.word, [term]))
    )


def _settings_differ(*arguments: tuple[Term, ...]) -> bool:
    ours, theirs = ({t.key for t in terms if t.kind is Kind.SETTING} for terms in arguments)
    return bool(ours - theirs - {"census"}) and bool(theirs - ours - {"census"})


def _roles_differ(ours: tuple[Term, ...], theirs: tuple[Term, ...]) -> bool:
    """As in "to Moss" and "from Moss", or "France attacked Spain" and "Spain attacked France"."""
    ignored = members("@article|@do")
    a, b = ([t.key for t in terms if t.key not in ignored] for terms in (ours, theirs))
    for x, y in ((a, b), (b, a)):
        reached, left = (
            {key for word, key in pairwise(keys) if word in prepositions and key.isalpha()}
            for keys, prepositions in ((x, ("to", "into")), (y, ("from", "by")))
        )
        if reached & left:
            return True
    if a == b or sorted(a) != sorted(b):
        return False
    differing = [at for at in range(len(a)) if a[at] != b[at]]
    a, b = a[differing[0] : differing[-1] + 1], b[differing[0] : differing[-1] + 1]
    swaps = [a[i:j] for i, j in combinations(range(1, len(a)), 2) if a[j:] + a[i:j] + a[:i] == b]
    return any(between not in (["and"], ["or"]) for between in swaps)
