import pytest

from model.core.copies import is_among
from model.core.mentions import Date, find_dates, find_numbers, format_number
from model.core.text import occurrences, passage_identity, sentences, stem, whole_words, words


def test_numbers():
    text = "A 45-yard kick, 1,200.5 men, 3.5%, Two of 10\u201311, the 4th in the 1990s, 9&#160;km."
    assert [m.value for m in find_numbers(text)] == [45, 1200.5, 3.5, 2, 10, 11, 9]
    assert [format_number(value) for value in (100.0, 0.0, 0.1 + 0.2)] == ["100", "0", "0.3"]


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("on 5 May 1990 and June 3rd, 1991", [Date(1990, 5, 5), Date(1991, 6, 3)]),
        ("in March 1204, then Sept. 9 and 2 July", [Date(1204, 3), Date(-1, 9, 9), Date(-1, 7, 2)]),
        ("from 1914\u20131918.", [Date(1914), Date(1918)]),
        ("on 5\u00a0May\u00a01990", [Date(1990, 5, 5)]),
        ("12,000 men may march 3.1415 miles", []),
    ],
)
def test_dates(text, dates):
    assert [mention.value for mention in find_dates(text)] == dates


def test_sentences_tile_the_text_and_skip_initials():
    text = "T. J. Yates ran 3.5 yards.  St. Louis won! Then it rained."
    assert [text[a:b].strip() for a, b in sentences(text)] == [
        "T. J. Yates ran 3.5 yards.",
        "St. Louis won!",
        "Then it rained.",
    ]


def test_occurrences_ignore_case_articles_and_punctuation():
    text = "The Siege of the Vale began; the siege of Vale, he said, ended."
    found = occurrences("the siege of Vale.", words(text))
    assert [text[a:b] for a, b in found] == ["Siege of the Vale", "siege of Vale"]


def test_inflections_share_a_stem():
    for forms in (
        "pass passes passed passing",
        "score scores scored",
        "goal Goals",
        "city cities",
        "run running",
    ):
        assert len(set(map(stem, forms.split()))) == 1


@pytest.mark.parametrize(
    ("text", "parts", "whole"),
    [
        ("by Gram&#225;tica, who", ["tica"], ["Gram&#225;tica"]),
        ("by Grama\u0301tica, who", ["Grama", "tica"], ["Grama\u0301tica"]),
        ("to O\u2019Neil", ["Neil"], ["O\u2019Neil"]),
        ("Neil's pass", ["Neil"], ["Neil"]),
        ("40&#160;men&#8211;all", ["men"], ["men"]),
    ],
)
def test_an_answer_never_cuts_a_word(text, parts, whole):
    spans = [(text.index(part), text.index(part) + len(part)) for part in parts]
    assert [text[start:end] for start, end in whole_words(text, spans)] == whole


def test_a_stored_identity_finds_its_passage_whatever_the_final_stop():
    for stored in ("Bo won 5.", "Bo won 5"):
        identities = {passage_identity(stored)}
        assert is_among("bo won 5", identities) and is_among("Bo won 5. ", identities)
        assert not is_among("Bo won 5.5", identities)
