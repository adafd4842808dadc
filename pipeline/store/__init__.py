"""Stage outputs and versions on disk."""
