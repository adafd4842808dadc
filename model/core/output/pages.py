"""Self-contained HTML pages, from the templates beside the code that fills them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from model.core.errors import InputError
from model.core.files import write_text

PAGE_SUFFIXES = (".html", ".htm")
MAX_DATA_BYTES = 9_000_000  # so that a page, with its charts and scripts, stays under 10 MB
_COMPACT: dict[str, Any] = {"separators": (",", ":")}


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
    environment.policies["json.dumps_kwargs"] = _COMPACT
    return environment.get_template(template).render(values)


def write_page(path: Path, page: str) -> None:
    check_output(path)
    write_text(path, page)


def write_listing(
    path: Path, package: str, template: str, passages: Sequence[Any], **values: Any
) -> list[Path]:
    """Write a page that extends listing.html. Passages that do not fit go to pages beside it."""
    from jinja2.utils import htmlsafe_json_dumps

    parts: list[list[Any]] = [[]]
    room = MAX_DATA_BYTES
    for passage in passages:
        size = len(htmlsafe_json_dumps(passage, **_COMPACT)) + 1
        if size > room and parts[-1]:
            parts.append([])
            room = MAX_DATA_BYTES
        parts[-1].append(passage)
        room -= size
    paths = [path, *(path.with_stem(f"{path.stem}.part{n + 1}") for n in range(1, len(parts)))]
    values["parts"] = [page.name for page in paths]
    for at, page in enumerate(paths):
        write_page(page, render(package, template, passages=parts[at], part=at, **values))
    return paths


def format_written(paths: Sequence[Path]) -> str:
    more = f" and {len(paths) - 1} more parts beside it, which it links to" if paths[1:] else ""
    return f"Wrote {paths[0]}{more}"
