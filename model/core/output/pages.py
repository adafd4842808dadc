"""Self-contained HTML pages, from the templates beside the code that fills them."""

import base64
import gzip
import json
from pathlib import Path
from typing import Any

from model.core.errors import InputError
from model.core.files import write_text

PAGE_SUFFIXES = (".html", ".htm")


def check_output(path: Path, suffixes: tuple[str, ...] = PAGE_SUFFIXES) -> None:
    """Refuse, before any work, a path that cannot be written or holds something else."""
    if not path.parent.is_dir():
        raise InputError(f"{path}: its folder does not exist")
    if path.is_dir() or (path.exists() and path.suffix.lower() not in suffixes):
        raise InputError(f"{path}: exists and is no {suffixes[0]} file; choose another name")


def render(package: str, template: str, **values: Any) -> str:
    """Every value is escaped, so users' text stays text."""
    import jinja2

    loader = jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in (package, __package__)])
    environment = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["grouped"] = "{:,}".format
    environment.filters["compressed"] = _compressed
    return environment.get_template(template).render(values)


def write_page(path: Path, page: str) -> None:
    check_output(path)
    write_text(path, page)


def _compressed(data: Any) -> str:
    """As listing.js unpacks it."""
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()
