"""Running programs, and reading answers from what they give."""
