"""Which stages would run, and why."""

import json
from typing import Any

from model.core.output.terminal import format_table
from pipeline.store.outputs import is_built, stored_records
from pipeline.tasks.dataset import PairingDataset
from pipeline.tasks.stage import Stage


def status(root: PairingDataset) -> list[dict[str, Any]]:
    records = list(stored_records(root.artifacts).values())
    rows = []
    for stage in root.ancestors():
        stale = not is_built(stage.folder)
        rows.append(
            {
                "stage": stage.task_family,
                "fingerprint": stage.fingerprint,
                "would_run": stale,
                "reasons": _reasons(stage, records) if stale else [],
            }
        )
    return rows


def format_status(rows: list[dict[str, Any]]) -> str:
    return format_table(
        ["stage", "state", "why"],
        [
            [row["stage"], "would run" if row["would_run"] else "built", "; ".join(row["reasons"])]
            for row in rows
        ],
    )


def _reasons(stage: Stage, records: list[dict[str, Any]]) -> list[str]:
    """The differences from the most similar stored output, the newest among equals."""
    if stage.folder.exists():
        return ["its output is damaged"]
    if absent := {str(f.path) for fs in stage.files().values() for f in fs if not f.path.exists()}:
        return [f"missing, to be downloaded: {path}" for path in sorted(absent)]
    earlier = [record["recipe"] for record in records if record["stage"] == stage.task_family]
    return min((_changes(stage, recipe) for recipe in earlier), key=len, default=["never built"])


def _changes(stage: Stage, old: dict[str, Any]) -> list[str]:
    new = json.loads(json.dumps(stage.recipe))  # as it would be stored, where tuples are lists
    files = stage.files()

    def changed(part: str) -> list[str]:
        return [key for key in old[part] | new[part] if old[part].get(key) != new[part].get(key)]

    reasons = [
        f"setting {key}: {old['settings'].get(key)!r} -> {new['settings'].get(key)!r}"
        for key in changed("settings")
    ]
    reasons += [
        f"input changed: {', '.join(map(str, files.get(role, []))) or role}"
        for role in changed("inputs")
    ]
    if old["code_version"] != new["code_version"]:
        reasons.append(f"code version: {old['code_version']} -> {new['code_version']}")
    if upstream := changed("upstream"):
        reasons.append(f"follows {', '.join(upstream)}")
    return reasons
