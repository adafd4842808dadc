"""Arithmetic on probabilities. Nothing here has weights."""
