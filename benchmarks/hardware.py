"""The machine that a figure was measured on."""

import os
import platform
import re
from pathlib import Path


def describe_hardware() -> str:
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return f"{name[1] if name else platform.processor()}, {os.cpu_count()} cores"


def gibibytes(max_rss: int) -> float:
    """`ru_maxrss` counts bytes on macOS and KiB elsewhere."""
    return max_rss / 2 ** (30 if platform.system() == "Darwin" else 20)
