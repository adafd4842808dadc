"""Write the reference pages that list commands, settings and reasons, from the code."""

import argparse
from collections.abc import Iterator
from dataclasses import fields
from inspect import get_annotations
from itertools import groupby
from pathlib import Path

from model import cli as model_cli
from model.core.glossary import REFUSALS, REJECT_REASONS, RULES
from model.settings import Settings
from paired_nmn import cli
from paired_nmn.demo import cli as demo_cli
from pipeline import cli as pipeline_cli
from pipeline.tasks.parameters import all_settings

FOLDER = Path(__file__).with_name("reference")
NOTE = "<!-- Written by docs/write_lists.py. -->"


def _item(name: str, meaning: str) -> str:
    return f"- `{name}`: {meaning.rstrip('.')}."


def _subcommands(parser: argparse.ArgumentParser) -> list[argparse.ArgumentParser]:
    [subs] = (a for a in parser._actions if isinstance(a, argparse._SubParsersAction))
    return list(subs.choices.values())


def commands() -> Iterator[str]:
    yield "# Commands\n\nA flag is described under the first command that takes it."
    parsers = [
        cli.luigi_parser(),
        *_subcommands(pipeline_cli.build_parser(cli.PROG)),
        *_subcommands(model_cli.build_parser(cli.PROG)),
        cli.ablate_parser(),
        demo_cli.build_parser(f"{cli.PROG} demo"),
    ]
    described = set()
    for parser in parsers:
        shown = [a for a in parser._actions[1:] if a.help != argparse.SUPPRESS]
        words = [parser.prog]
        for action in (action for action in shown if not action.option_strings):
            name = str(action.metavar or action.dest.upper())
            words.append({"?": f"[{name}]", "+": f"{name}..."}.get(str(action.nargs), name))
        flags = [(a.option_strings[0], str(a.help)) for a in shown if a.option_strings]
        known = ", ".join(f"`{name}`" for name, text in flags if (name, text) in described)
        yield f"\n## `{' '.join(words)}`\n\n{parser.description}" + f" Flags: {known}." * bool(
            known
        )
        if fresh := [_item(*flag) for flag in flags if flag not in described]:
            yield "\n" + "\n".join(fresh)
        described.update(flags)


def settings() -> Iterator[str]:
    yield (
        "# Settings\n\n## The pipeline\n\nWrite these in `tasks.cfg`, or give them as flags, which "
        "win over the file. For example, `threshold` in `[FoundPairs]` is `--FoundPairs-threshold`."
    )
    first_section: dict[tuple[str, str | None], str] = {}
    for section, members in groupby(all_settings().items(), lambda item: item[0][0]):
        yield f"\n### [{section}]\n"
        for (_, key), setting in members:
            name = f"{key}={setting.serialize(setting.default)}"
            first = first_section.setdefault((key, setting.description), section)
            yield _item(name, setting.description) if first == section else f"- `{name}`"
    yield (
        "\n## Training\n\nChange these with `paired-nmn train --set KEY=VALUE`. The values are "
        "those of the preset `quick`, and `paired-nmn train --help` shows the other presets."
    )
    for group in (Settings, *reversed(Settings.__bases__)):
        yield f"\n### {group.__doc__}\n"
        for field in (field for field in fields(group) if field.name in get_annotations(group)):
            yield _item(f"{field.name}={field.default}", field.metadata["doc"])


def reasons() -> Iterator[str]:
    yield "# Rules and reasons"
    for title, meanings in (
        ("What gave a question its program", RULES),
        ("Why a question has no program", REJECT_REASONS),
        ("Why a pair was refused", REFUSALS),
    ):
        yield f"\n## {title}\n"
        yield from (_item(*entry) for entry in meanings.items())


def pages() -> dict[Path, str]:
    return {
        FOLDER / f"{page.__name__}.md": "\n".join([NOTE, *page(), ""])
        for page in (commands, settings, reasons)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
        print(f"Wrote {path}")
