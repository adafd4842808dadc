import pytest

from model.core.mentions import find_asked, find_quantities
from model.core.mentions.changes import find_direction, is_later


@pytest.mark.parametrize(
    ("question", "way"),
    [
        ("How much did profit increase?", "rise"),
        ("By how many points did turnout go up?", "rise"),
        ("How much did growth fall?", "fall"),
        ("What was the fall in growth?", "fall"),
        ("How much did the drop-out rate rise?", "rise"),
        ("What was the increase/(decrease) in cash?", "change"),
        ("How much did it rise or fall?", "change"),
        ("By how many votes did Lind lose?", ""),
        ("By how many votes did the increase pass?", ""),
        ("How much more did sales rise than costs?", ""),
        ("How many came in the fall of 1990?", ""),
        ("How many points did Rose make up?", ""),
    ],
)
def test_the_way_that_a_question_counts(question, way):
    assert find_direction(question) == way


@pytest.mark.parametrize(
    "text",
    [
        "Profit fell from 80 to 50.",
        "Profit was $50 last year, down from about $80.",
        "In 2020 profit was 50, and in 2019 it was 80.",
        "Profit was 50 in 2020 and 80 in 2019.",
        "Profit was 80 in 2019, compared with 50 in 2020.",
        "In 2020 profit was 50, against 80 a year earlier.",
        "Profit in 2020 and 2019 was 50 and 80, respectively.",
        "Profit was 50 in June and 80 in May.",
        "Profit was 50 in Q2. It was 80 in the first quarter.",
        "They sold 50 on Friday and 80 on Monday.",
        "Profit is 50. It used to be 80.",
        "Profit was 80. It then slid to 50.",
    ],
)
def test_the_later_figure(text):
    figures = {quantity.value: quantity for quantity in find_quantities(text)}
    assert is_later(text, figures[50], figures[80]) is True
    assert is_later(text, figures[80], figures[50]) is False


def test_figures_without_a_time_have_no_order():
    text = "Okafor had 80 and Lind 50."
    assert is_later(text, *find_quantities(text)) is None


@pytest.mark.parametrize(
    ("question", "asked"),
    [
        ("How many million more was it?", ("million", "")),
        ("How many more millions of tonnes were sold?", ("million", "tonnes")),
        ("How long is it, in km?", ("", "kilometres")),
        ("How many firms sold 2 million cars in 3 days?", ("", "")),
        ("How many died per thousand?", ("", "")),
    ],
)
def test_the_scale_and_unit_that_a_question_names(question, asked):
    assert find_asked(question) == asked
