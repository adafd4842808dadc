"""A first tasks.cfg, written from the declared settings."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from model.core.errors import InputError
from pipeline.config import flag
from pipeline.tasks.parameters import all_settings

_HEADER = (
    "# Every setting of the pipeline. One that is left out has its default.\n"
    "# On the command line, `threshold` of [FoundPairs] is --FoundPairs-threshold.\n"
)
# In the order that a reader needs them. Any other section follows.
_FIRST = (
    "paths PairingDataset Splits Programs SearchedPrograms Corrections FoundCandidates FoundPairs "
    "TemplatePairs QuestionGenerator GeneratedQuestions GeneratedCandidates GeneratedPairs "
    "FilePairs CheckedAnswers CheckedPairs PracticeQuestions"
).split()


def first_config(flags: Mapping[str, str]) -> str:
    """Every setting with its description, at its default unless its flag is given."""
    sections: dict[str, str] = defaultdict(str, dict.fromkeys(_FIRST, ""))
    for (section, key), setting in all_settings().items():
        given = flags.get(flag(section, key))
        value = setting.serialize(setting.default if given is None else setting.parse(given))
        if re.search(r"[\r\n]|(?:^|\s)[#;]", value):
            raise InputError(f"{flag(section, key)}: {value!r} would be cut short in a .cfg file")
        sections[section] += f"# {setting.description}\n{key} = {value}".rstrip() + "\n"
    return "\n".join([_HEADER, *(f"[{name}]\n{body}" for name, body in sections.items() if body)])


def write_first_config(path: Path, flags: Mapping[str, str]) -> None:
    text = first_config(flags)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{path}: exists already, and was left as it is") from None
