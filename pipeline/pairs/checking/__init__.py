"""Whether two arguments really mean the same."""
