"""Imports Luigi, which would else read LUIGI_CONFIG_PATH's file, and crash on a byte-order mark."""

import os
from importlib import import_module

_named = os.environ.pop("LUIGI_CONFIG_PATH", None)
import_module("luigi")
if _named is not None:
    os.environ["LUIGI_CONFIG_PATH"] = _named
