"""Self-contained HTML pages, from the templates beside the code that fills them."""

import base64
import gzip
import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from model.core.errors import InputError
from model.core.files import write_text

PAGE_SUFFIXES = (".html", ".htm")
# `readable` shows entities, such as DROP's &#160;, as characters. Those that quote markup stay.
_ESCAPED_ENTITY = re.compile(r"&amp;(?!amp;|lt;|gt;)(?=#?\w{1,8};)")


def check_output(
    path: Path,
    suffixes: tuple[str, ...] = PAGE_SUFFIXES,
    inputs: Iterable[Path] = (),
    is_ours: Callable[[Path], bool] = Path.is_file,
) -> None:
    """Refuse, before any work, a path that cannot be written or whose file would be a loss.

    `is_ours` tells an earlier output of the same kind, which alone may be replaced.
    """
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: its name must end in {' or '.join(filter(None, suffixes))}")
    if not path.parent.is_dir():
        raise InputError(f"{path}: its folder does not exist")
    if not path.exists():
        return
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path}: is also the input; choose another name")
    with suppress(InputError, ValueError):
        if path.is_file() and (not path.stat().st_size or is_ours(path)):
            return
    raise InputError(f"{path}: exists, and is no earlier output of this kind; choose another name")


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
    escape, safe = environment.filters["escape"], environment.filters["safe"]
    environment.filters["readable"] = lambda text: safe(_ESCAPED_ENTITY.sub("&", escape(text)))
    environment.filters["compressed"] = _compressed
    return environment.get_template(template).render(values)


def write_page(path: Path, page: str) -> None:
    check_output(path)
    write_text(path, page)


def _compressed(data: Any) -> str:
    """As listing.js unpacks it."""
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()
