"""Practice questions: written by patterns over training passages, with computed answers."""
