"""Sizes past which input is refused. Each is well above anything in real DROP."""

from model.core.errors import InputError

MAX_FILE_BYTES = 256 << 20
MAX_FILE_ROWS = 200_000
MAX_PASSAGE_CHARS = 30_000
MAX_PASSAGE_MENTIONS = 2_000  # numbers, or words in dates: the modules hold every pair of them
MAX_QUESTION_CHARS = 2_000
MAX_QUESTIONS_PER_PASSAGE = 1_000
MAX_PROGRAM_DEPTH = 12
MAX_PROGRAM_NODES = 64
QUESTION_TOKENS = 62  # wordpieces that a run reads, unless its settings say otherwise
LARGEST_COUNT = 50  # that `count` gives, unless a run's settings say otherwise


def check_limit(place: object, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(f"{place}: {size:,} {unit} is past the limit of {limit:,}")
