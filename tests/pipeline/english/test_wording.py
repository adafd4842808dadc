"""The notation of wordings."""

import pytest

from pipeline.english.wording import WordingError, match, search, split


@pytest.mark.parametrize(
    ("wording", "text", "slots"),
    [
        ("{a} and {b}", "cats AND dogs and rats", {"a": "cats", "b": "dogs and rats"}),
        ("count {the|} {a}", "Count the Cats", {"a": "Cats"}),
        ("count {the|} {a}", "count cats", {"a": "cats"}),
        ("count {a} cats", "count cats", None),
        ("count {a?} cats", "count cats", {"a": ""}),
        ("{cue: @comparative} {a}", "fewer cats", {"cue": "fewer", "a": "cats"}),
        ("{cue: @comparative} {a}", "red cats", None),
        ("it {a: ~rise}", "it rose", {"a": "rose"}),
        ("{a: ... @year} {b}", "in May 1990 or 1991", {"a": "in May 1990", "b": "or 1991"}),
        ("{a: @adjective*} cats", "big red cats", {"a": "big red"}),
        ("more {!than} {a}", "more than three", None),
        ("{a} {>@year} {b}", "May 1990", {"a": "May", "b": "1990"}),
        ("{a} {<@year or} {b}", "cats or 1990 or 1991", {"a": "cats or 1990", "b": "1991"}),
        ("{who}'s {n}-yard kick", "D.J. Orr's 45-yard kick", {"who": "D.J. Orr", "n": "45"}),
        ("a|b (@c) [d]* ... <{x}!", "a|b (@c) [d]* ... <e!", {"x": "e"}),
    ],
)
def test_match(wording, text, slots):
    assert match(wording, text) == slots


def test_search_and_split():
    assert search("{the|} @year", "in the 1990 and 1991 wars")[:3] == (
        "in",
        "the 1990",
        "and 1991 wars",
    )
    assert search("@year", "1990 and 1991", last=True).before == "1990 and"
    assert split("@and", "Danes, Poles and those 65 or older") == [
        "Danes",
        "Poles",
        "those 65 or older",
    ]


@pytest.mark.parametrize(
    "wording", ["{a", "a}", "{a|{b}", "{!}", "{@mroe}", "{" * 99 + "a|" + "}" * 99]
)
def test_a_broken_wording_is_refused(wording):
    with pytest.raises(WordingError):
        match(wording, "a")
