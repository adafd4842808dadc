"""The extractive reader, for the stages that ask it."""

from functools import cache

from model.core.pretrained.reader import SpanReader

load_reader = cache(SpanReader)


def check_reader(name: str) -> None:
    """Only loading a model tells whether it was trained to answer questions."""
    SpanReader(name, "cpu", "fp32")
