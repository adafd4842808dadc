"""What changed between two versions, down to the rows."""

from collections import Counter
from typing import Any

from model.core.output.terminal import format_table
from model.core.tables import DROP_ORIGIN
from model.core.versions import Version
from pipeline.store.summary import described_pairs, format_pairs, spread

Rows = dict[Any, dict[str, Any]]  # by whatever makes a row the same row in both versions


def diff(a: Version, b: Version) -> dict[str, Any]:
    (pairs_a, programs_a), (pairs_b, programs_b) = _rows(a), _rows(b)
    changed = [
        row | {"was": programs_a[key]["program"]}
        for key, row in programs_b.items()
        if key in programs_a and programs_a[key]["program"] != row["program"]
    ]
    return {
        "a": a.id,
        "b": b.id,
        "settings": _differences(_provenance(a), _provenance(b)),
        "counts": _differences(a.manifest["counts"], b.manifest["counts"]),
        "pairs": {"gained": _only(pairs_b, pairs_a), "lost": _only(pairs_a, pairs_b)},
        "programs": {
            "gained": _only(programs_b, programs_a),
            "lost": _only(programs_a, programs_b),
            "changed": changed,
        },
    }


def format_diff(result: dict[str, Any], examples: int) -> str:
    if result["a"] == result["b"]:
        return f"Both are version {result['a']}: nothing differs."
    parts = [
        format_table([title, result["a"], result["b"]], [[k, *map(_shown, v)] for k, v in rows])
        for title in ("settings", "counts")
        if (rows := result[title].items())
    ]
    for change, pairs in result["pairs"].items():
        sources = Counter(pair["source"] for pair in pairs)
        by_source = "".join(f", {count:,} {source}" for source, count in sources.items())
        shown = spread(pairs, examples)
        table = f"\n{format_pairs(shown)}" if shown else ""
        parts.append(f"Pairs {change}: {len(pairs):,} in all{by_source}{table}")
    for change, programs in result["programs"].items():
        columns = ["question_id", "question", *(["was"] if change == "changed" else []), "program"]
        shown = [[row[column] for column in columns] for row in spread(programs, examples)]
        table = f"\n{format_table(columns, shown)}" if shown else ""
        parts.append(f"Programs {change}: {len(programs):,}{table}")
    return "\n\n".join(parts)


def _rows(version: Version) -> tuple[Rows, Rows]:
    identity = ("source", "question_id", "node", "partner_id", "partner_node")
    pairs = {tuple(pair[key] for key in identity): pair for pair in described_pairs(version)}
    programs = {
        q.question_id: {"question_id": q.question_id, "question": q.question, "program": q.program}
        for q in version.questions()
        if q.origin == DROP_ORIGIN and q.program
    }
    return pairs, programs


def _only(ours: Rows, theirs: Rows) -> list[dict[str, Any]]:
    return [row for key, row in ours.items() if key not in theirs]


def _provenance(version: Version) -> dict[str, Any]:
    manifest = version.manifest
    inputs = {f"{i['role']}.{i['file']}": i["sha256"][:12] for i in manifest["inputs"]}
    sources = {"PairingDataset": {"sources": ",".join(manifest["sources"])}}
    return sources | manifest["settings"] | {"input": inputs, "model": manifest["models"]}


def _differences(a: dict[str, Any], b: dict[str, Any], prefix: str = "") -> dict[str, list[Any]]:
    """The leaves of two nested dictionaries that differ, by dotted name."""
    found: dict[str, list[Any]] = {}
    for key in a | b:
        ours, theirs = a.get(key), b.get(key)
        if isinstance(ours, dict) or isinstance(theirs, dict):
            found |= _differences(ours or {}, theirs or {}, f"{prefix}{key}.")
        elif ours != theirs:
            found[f"{prefix}{key}"] = [ours, theirs]
    return found


def _shown(value: Any) -> object:
    if type(value) is int:
        return value
    return "-" if value is None else str(value)
