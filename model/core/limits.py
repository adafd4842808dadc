"""Sizes past which input is refused. Each is well above anything in real DROP."""

MAX_FILE_BYTES = 1 << 30
MAX_PASSAGE_CHARS = 30_000
MAX_QUESTION_CHARS = 2_000
MAX_QUESTIONS_PER_PASSAGE = 1_000
MAX_PROGRAM_DEPTH = 12
MAX_PROGRAM_NODES = 64
