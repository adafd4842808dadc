"""What each threshold would keep, from stored scores."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from model.core.errors import InputError
from model.core.output.terminal import format_table
from model.core.tables import read_table, to_rows
from model.core.versions import Version
from pipeline.pairs.mining.matching import Candidate, best_matches
from pipeline.store.outputs import is_built, stage_folder
from pipeline.tasks.dataset import SOURCES, PairingDataset
from pipeline.tasks.pairs import CandidateStage, MatchedPairs

THRESHOLDS = (0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)

Scores = dict[str, tuple[Path, str]]  # by source: the candidates' folder, and the rule


def scores_of_settings(root: PairingDataset) -> Scores:
    return {
        stage.serves: (stage.parent(CandidateStage).folder, stage.rule)
        for stage in root.parents
        if isinstance(stage, MatchedPairs)
    }


def scores_of_version(version: Version, artifacts: Path) -> Scores:
    manifest, found = version.manifest, {}
    for source in manifest["sources"]:
        if (task := SOURCES.get(source)) and issubclass(task, MatchedPairs):
            family = task.candidates.get_task_family()
            folder = stage_folder(artifacts, family, manifest["stages"][family]["fingerprint"])
            found[source] = folder, manifest["settings"][task.get_task_family()]["rule"]
    return found


def best_first(source: str, folder: Path, rule: str) -> list[dict[str, Any]]:
    """Each node's best match, which is the same at every threshold that keeps it."""
    candidates = to_rows(Candidate, read_table(folder / "candidates.parquet"))
    pairs = sorted(best_matches(candidates, source, -1, rule), key=lambda p: -(p.score or 0))
    return list(map(asdict, pairs))


def sweep(scores: Scores, thresholds: list[float]) -> dict[str, list[dict[str, Any]]]:
    result = {}
    for source, (folder, rule) in scores.items():
        if is_built(folder):
            pairs = best_first(source, folder, rule)
            result[source] = [_cut(pairs, threshold) for threshold in thresholds]
    if not result:
        raise InputError(
            "no stored scores: build with the source found or generated, and give sweep the same "
            "settings or that version"
        )
    return result


def format_sweep(result: dict[str, list[dict[str, Any]]]) -> str:
    header = ["pairs", "questions", "last kept", "first dropped"]
    return "\n\n".join(
        format_table([f"{source} above", *header], map(_cells, cuts))
        for source, cuts in result.items()
    )


def _cells(cut: dict[str, Any]) -> list[object]:
    shown = "{score:.3f} {argument:.32} | {partner_argument:.32}".format_map
    edges = [shown(pair) if pair else "-" for pair in (cut["last_kept"], cut["first_dropped"])]
    return [f"{cut['threshold']:g}", cut["pairs"], cut["questions"], *edges]


def _cut(ranked: list[dict[str, Any]], threshold: float) -> dict[str, Any]:
    kept = [pair for pair in ranked if pair["score"] > threshold]
    return {
        "threshold": threshold,
        "pairs": len(kept),
        "questions": len({pair["question_id"] for pair in kept}),
        "last_kept": kept[-1] if kept else None,
        "first_dropped": next(iter(ranked[len(kept) :]), None),
    }
