"""The functions that a notebook or a script needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from model.core.errors import InputError
from model.core.tables import TABLES
from model.core.versions import LATEST, Version
from model.evaluation.explanation import Explanation, check_request
from model.runs import Run

if TYPE_CHECKING:
    from pandas import DataFrame

    from model.core.metric import Score


@dataclass(frozen=True, eq=False)
class Tables:
    """A version, as DataFrames."""

    id: str
    manifest: dict[str, Any] = field(repr=False)
    passages: "DataFrame" = field(repr=False)
    questions: "DataFrame" = field(repr=False)
    pairs: "DataFrame" = field(repr=False)
    probes: "DataFrame" = field(repr=False)
    annotations: "DataFrame | None" = field(default=None, repr=False)
    marks: "DataFrame | None" = field(default=None, repr=False)


def open_version(name: str | Path = LATEST, artifacts: str | Path = "artifacts") -> Tables:
    """Read a version by id, tag or path. Ids and tags are looked up in `artifacts`."""
    version = Version.open(name, artifacts)
    stored = [table for table in TABLES if f"{table}.parquet" in version.manifest["files"]]
    frames = {table: version.table(table).to_pandas() for table in stored}
    return Tables(version.id, version.manifest, **frames)


class Answerer:
    """A trained run, loaded once."""

    def __init__(self, run: Run, device: str = "auto") -> None:
        self.run = run
        self.network = run.network(device)

    def ask(self, passage: str, question: str, program: str | None = None) -> Explanation:
        """The answer, with the program and its steps. `program` replaces the parser's."""
        from model.evaluation.explain import explain

        return explain(self.network, passage, question, check_request(passage, question, program))


def load_run(path: str | Path, device: str = "auto") -> Answerer:
    """Load a folder that `train` wrote."""
    return Answerer(Run.open(path), device)


def convert_qdmr(question: str, decomposition: str) -> str:
    """The program for a high-level QDMR. Raises InputError, with the reason, if there is none."""
    from pipeline.programs.context import Rejected
    from pipeline.programs.rewrites import convert

    try:
        return str(convert(question, decomposition))
    except Rejected as rejected:
        raise InputError(f"decomposition: gives no program ({rejected})") from None


def score(gold: str | Path, predictions: str | Path | Mapping[str, str | Sequence[str]]) -> "Score":
    """DROP's F1 and exact match against a file in its layout, for answers by query id."""
    from model.evaluation.official import score_answers, score_files

    if isinstance(predictions, Mapping):
        return score_answers(Path(gold), predictions)
    return score_files(Path(gold), Path(predictions))
