"""What runs of earlier formats were trained with, and so keep."""

import re
from typing import Any

# The settings that a format lacked, at the values that do what it did.
FORMAT_2_SETTINGS: dict[str, Any] = {
    "keep_unanswered": False,
    "read_members": False,
    "damp_ties": False,
    "partner_programs": False,
    "keep_later": False,
    "convert_attention": False,
    "other_wordings_first": False,
    "searched_programs": False,
    "mentions": "basic",
    "reader": "none",
    "largest_count": 9,
    "parser_sides": False,
    "stemmer": "suffixes",
    "distinct_operands": False,
    "whole_spans": False,
}
FORMAT_1_SETTINGS = FORMAT_2_SETTINGS | {
    "model": "nmn",
    "practice": 0,
    "member_weight": 0,
    "count_shape": "bell",
    "order_prior": False,
    "local_size": 0,
    "option_answers": False,
}


def strip_suffixes(word: str) -> str:
    """A stemmer that parts "city" from "cities"."""
    word = word.lower()
    for suffix in (r"(?<=...)(?<!s)s$", r"(?<=...)(?:ing|ed|e)$"):
        word = re.sub(suffix, "", word)
    return word
