import pytest

from pipeline.programs.kinds import by_kind


@pytest.mark.parametrize(
    ("first", "second", "whole"),
    [
        ("tons were shipped in 1890", "in 1880", "tons were shipped in 1880"),
        ("tons did Ulm ship in 1890", "it did in 1880", "tons did Ulm ship in 1880"),
        ("people voted for Orr in 1990", "for Nash", "people voted for Nash in 1990"),
        ("people were 18 to 24", "65 or older", "people were 65 or older"),
        ("men did the Danes lose", "the Swedes", "men did the Swedes lose"),
        ("people speak Danish", "Dutch", "people speak Dutch"),
        ("Danish knights were killed", "Dutch knights", "Dutch knights were killed"),
        ("people drove alone", "walked", "people walked"),
        ("cures were tried on men", "women", "cures were tried on women"),
        ("white Americans lived in Ulm", "Asians", "Asians"),
        ("people in Ulm were born in Ems", "in Bonn", "people in Ulm were born in Bonn"),
        ("households were there", "families", "families"),
    ],
)
def test_the_second_operand_gets_the_words_that_it_shares(first, second, whole):
    _, program = by_kind(f"How many more {first} than {second}?")
    assert program.finds()[1][1].argument == whole


def test_two_ranks_share_their_owner():
    _, program = by_kind("What is the difference between Ivo's longest and shortest field goal?")
    assert [node.argument for _, node in program.finds()] == ["Ivo's field goal"] * 2
