"""Giving questions their programs."""
