"""From a question to its program."""
