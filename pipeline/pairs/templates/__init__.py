"""Partners written by rule."""
