"""Partners written by a language model."""
