"""What versions hold: the list, one in detail, and whether one is intact."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from model.core.errors import InputError
from model.core.language import parse
from model.core.output.terminal import format_table
from model.core.tables import DROP_ORIGIN, SPLITS, Question
from model.core.versions import Version, tags, version_ids
from pipeline.store.publish import content_id
from pipeline.store.summary import example_pairs, format_counts, format_pairs


def list_versions(artifacts: Path) -> list[dict[str, Any]]:
    """Oldest first. One that cannot be opened is listed with its error."""
    names, rows = tags(artifacts), []
    for version_id in version_ids(artifacts):
        row: dict[str, Any] = {"id": version_id}
        row["tags"] = [name for name, target in names.items() if target == version_id]
        try:
            manifest = Version.open(version_id, artifacts).manifest
            row |= {key: manifest[key] for key in ("created", "counts", "settings")}
        except InputError as error:
            row["error"] = str(error)
        rows.append(row)
    return sorted(rows, key=lambda row: row.get("created", ""))


def format_versions(rows: list[dict[str, Any]]) -> str:
    def cells(row: dict[str, Any]) -> list[object]:
        if "error" in row:
            return [None, None, row["error"]]
        pairs = ", ".join(f"{source} {n:,}" for source, n in row["counts"]["pairs"].items())
        return [row["created"], sum(row["counts"]["programs"].values()), pairs]

    if not rows:
        return "No versions yet. Build one with: luigi --module pipeline PairingDataset"
    return format_table(
        ["id", "tags", "created", "programs", "pairs"],
        [[row["id"], ", ".join(row["tags"]), *cells(row)] for row in rows],
    )


def show(version: Version, examples: int) -> dict[str, Any]:
    program_types: dict[str, Counter[str]] = defaultdict(Counter)
    reject_reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for question in version.questions():
        if question.origin == DROP_ORIGIN and question.program:
            program_types[_program_type(question)][question.split] += 1
        elif question.reject_reason:
            reject_reasons[question.reject_reason][question.split] += 1

    refused: dict[str, Counter[str]] = defaultdict(Counter)
    for row in version.refused():
        refused[row.source][row.reason] += 1

    def by_split(groups: dict[str, Counter[str]]) -> dict[str, dict[str, int]]:
        largest_first = sorted(groups, key=lambda name: -groups[name].total())
        return {name: {split: groups[name][split] for split in SPLITS} for name in largest_first}

    return {
        "id": version.id,
        "counts": version.manifest["counts"],
        "settings": version.manifest["settings"],
        "program_types": by_split(program_types),
        "reject_reasons": by_split(reject_reasons),
        "refused": {source: dict(reasons.most_common()) for source, reasons in refused.items()},
        "ties": _ties(version),
        "examples": example_pairs(version, examples),
    }


def _program_type(question: Question) -> str:
    guessed = " or ".join(parse(guess).shape for guess in question.guesses)
    return f"guess: {guessed}" if guessed else parse(question.program or "").shape


def _ties(version: Version) -> dict[str, Any]:
    """By source, with the percentage whose two arguments are identical, and so teach little."""
    identical = defaultdict(list)
    for pair in version.pairs():
        identical[pair.source].append(pair.argument.lower() == pair.partner_argument.lower())
    return {
        source: {"ties": len(same), "identical_arguments": round(100 * sum(same) / len(same), 1)}
        for source, same in identical.items()
    }


def format_show(result: dict[str, Any]) -> str:
    ties, refused = result["ties"].items(), result["refused"].items()
    tables: dict[tuple[str, ...], list[Any]] = {
        (title, *SPLITS): [[name, *counts.values()] for name, counts in result[key].items()]
        for title, key in (("program type", "program_types"), ("reject reason", "reject_reasons"))
    }
    tables["source", "ties", "with identical arguments, %"] = [
        [source, own["ties"], own["identical_arguments"]] for source, own in ties
    ]
    tables["source", "refused as", "candidates"] = [
        [source, *row] for source, counts in refused for row in counts.items()
    ]
    tables["stage", "settings"] = [
        [stage, ", ".join(f"{key}={value}" for key, value in values.items())]
        for stage, values in result["settings"].items()
    ]
    parts = [format_counts(result["id"], result["counts"])]
    parts += [format_table(header, rows) for header, rows in tables.items() if rows]
    parts += [format_pairs(result["examples"])] if result["examples"] else []
    return "\n\n".join(parts)


def verify(version: Version) -> dict[str, Any]:
    """Check each file against the manifest, and the tables against the id."""
    files = version.manifest["files"]
    problems = [f"{version.path / file}: {why}" for file in files if (why := version.damage(file))]
    if not problems:
        names = [file.removesuffix(".parquet") for file in files]
        if content_id({name: version.table(name) for name in names}) != version.id:
            problems.append(f"{version.path}: its tables do not hash to its id, {version.id}")
    return {"id": version.id, "ok": not problems, "files": len(files), "problems": problems}
