"""Upgrading a run's record, one format at a time."""

from pathlib import Path
from typing import Any

from model.presets import unsuited
from model.settings import Settings

Record = dict[str, Any]

# The settings that each format lacked, at the values that do what it did.
_LACKED: dict[int, dict[str, Any]] = {
    1: {
        "model": "nmn",
        "practice": 0,
        "member_weight": 0,
        "count_shape": "bell",
        "order_prior": False,
        "local_size": 0,
        "option_answers": False,
    },
    2: {
        "keep_unanswered": False,
        "read_members": False,
        "damp_ties": False,
        "partner_programs": False,
        "keep_later": False,
        "convert_attention": False,
        "other_wordings_first": False,
        "searched_programs": False,
        "mentions": "basic",
        "reader": "none",
        "largest_count": 9,
        "parser_sides": False,
    },
    3: {
        "state_dropout": 0,
        "passage_share": 0.5,
        "weight_decay": 0,
        # Some runs of this format have these.
        "stemmer": "suffixes",
        "distinct_operands": False,
        "whole_spans": False,
    },
}
# Settings that became the arguments of parts. `StoredParts` reads them under "legacy".
_RETIRED = (
    "long_passages stemmer pack_tokens parser_sides parser_dropout max_actions distance_prior "
    "order_prior local_size option_answers count_shape program_weight argument_weight "
    "argument_loss year_arguments member_weight window_weight clip"
).split()


def upgraded(record: Record, reader_folder: Path) -> Record:
    """The record in format 5. The run's other files are read as they are."""
    if record["format_version"] < 4:
        record = _in_format_4(record, reader_folder)
    elif record["modules"] and unsuited(Settings().updated(record["settings"])):
        record = {"legacy": {"mixed": True}} | record
    return record | {"format_version": 5}


def _in_format_4(record: Record, reader_folder: Path) -> Record:
    settings = dict(record["settings"])
    for version in range(record["format_version"], 4):
        settings = _LACKED[version] | settings
    # "auto" meant no reader beside an encoder in a folder, which has no revision.
    if settings["reader"] == "auto" and not (
        reader_folder.is_dir() or record.get("encoder_revision")
    ):
        settings["reader"] = "none"
    settings["parts"] = "paper" if record["preset"] == "paper" else "quick"
    modules = record["modules"] if settings["model"] == "nmn" else []
    legacy = {name: settings.pop(name) for name in _RETIRED}
    return record | {"settings": settings, "modules": modules, "legacy": legacy}
