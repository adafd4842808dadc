"""The functions that a notebook or a script needs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from model.core.errors import InputError
from model.core.metric import Score
from model.core.output.pages import check_output
from model.core.tables import TABLES
from model.core.versions import LATEST, Version
from model.evaluation.compare import compare_runs
from model.evaluation.details import with_own_columns
from model.evaluation.evaluate import evaluate_runs
from model.evaluation.explanation import Explanation, check_request
from model.evaluation.official import score_file
from model.runs import Run
from model.training.request import make_request
from paired_nmn.building import build_version

if TYPE_CHECKING:
    from pandas import DataFrame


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
    refused: "DataFrame | None" = field(default=None, repr=False)
    path: Path | None = field(default=None, repr=False)


def open_version(name: str | Path = LATEST, artifacts: str | Path = "artifacts") -> Tables:
    """Read a version by id, tag or path. Ids and tags are looked up in `artifacts`."""
    version = Version.open(name, artifacts)
    stored = [table for table in TABLES if f"{table}.parquet" in version.manifest["files"]]
    frames = {table: version.table(table).to_pandas() for table in stored}
    return Tables(version.id, version.manifest, **frames, path=version.path.resolve())


def build(config: str | Path | Mapping[str, Any] | None = None, **settings: Any) -> Tables:
    """Build a version, as `paired-nmn build` does, and open it.

    `config` is a file to read instead of ./tasks.cfg, or a mapping of sections. A setting is named
    like its flag, as in `FoundPairs_threshold=0.7`. `data`, `artifacts`, `train`, `test`,
    `encoding`, `test_encoding`, `corrections`, `sources` and `subset` need no section.
    """
    return open_version(build_version(config, settings))


def version_name(version: Tables | str | Path | None) -> str:
    return str((version.path or version.id) if isinstance(version, Tables) else version or "")


class Answerer:
    """A trained run, loaded once."""

    def __init__(self, run: Run, device: str = "auto") -> None:
        self.run = run
        self.network = run.network(device)

    @overload
    def ask(self, passage: str, question: str, program: str | None = None) -> Explanation: ...  # type: ignore[overload-overlap]

    @overload
    def ask(
        self,
        passage: Iterable[str],
        question: Iterable[str],
        program: Iterable[str | None] | None = None,
    ) -> list[Explanation]: ...

    def ask(self, passage: Any, question: Any, program: Any = None) -> Any:
        """The answer, with the program and its steps. `program` replaces the parser's.

        Any of the three may be a list, which gives a list of answers.
        """
        from model.evaluation.explain import explain_many

        given = {"passage": passage, "question": question, "program": program}
        many = {
            k: list(v)
            for k, v in given.items()
            if isinstance(v, Iterable) and not isinstance(v, str)
        }
        if len(sizes := set(map(len, many.values()))) > 1:
            lengths = ", ".join(f"{len(values)} for {name}" for name, values in many.items())
            raise InputError(f"ask: the lists differ in length: {lengths}")
        requests = []
        for at in range(max(sizes, default=1)):
            one = given | {name: values[at] for name, values in many.items()}
            try:
                requests.append((one["passage"], one["question"], check_request(**one)))
            except InputError as error:
                raise type(error)(f"at index {at}: {error}" if many else error) from None
        explained = list(explain_many(self.network, requests))
        return explained if many else explained[0]


def load_run(path: str | Path, device: str = "auto") -> Answerer:
    """Load a folder that `train` wrote, or "starter"."""
    return Answerer(Run.open(path), device)


def run_path(run: Answerer | str | Path | None) -> str:
    return str(run.run.path if isinstance(run, Answerer) else run or "")


def as_changes(settings: Mapping[str, Any]) -> dict[str, Any]:
    given = {key: value for key, value in settings.items() if value is not None}
    return {k: ",".join(v) if isinstance(v, list | tuple) else v for k, v in given.items()}


def train(
    artifact: Tables | str | Path,
    out: str | Path,
    *,
    preset: str | None = None,
    artifacts: str | Path = "artifacts",
    device: str = "auto",
    resume: bool = False,
    overwrite: bool = False,
    init: Answerer | str | Path | None = None,
    **settings: Any,
) -> Answerer:
    """Train, as `paired-nmn train` does, and load the run. `settings` are those of `--set`."""
    name, changes, start = version_name(artifact), as_changes(settings), run_path(init)
    request = make_request(Path(out), name, artifacts, preset, changes, resume, overwrite, start)
    if not request.run.finished:
        from model import launch

        launch.train(request, device)
    return load_run(out, device)


@dataclass(frozen=True, eq=False)
class Scores:
    """`f1` and `em` are over `questions`: all, unless the run is limited to the paper set."""

    f1: float
    em: float
    questions: int
    left_out: int | None  # questions whose passages were trained on; None if that is unknown
    finished: bool  # false for a run that was stopped
    details: "DataFrame" = field(repr=False)  # a row for every question of the split
    report: dict[str, Any] = field(repr=False)  # what `evaluate --json` prints


def evaluate(
    run: Answerer | str | Path,
    split: str = "validation",
    *,
    programs: str = "predicted",
    artifact: Tables | str | Path | None = None,
    artifacts: str | Path = "artifacts",
    device: str | None = None,
    html: str | Path | None = None,
) -> Scores:
    """Score a run, as `paired-nmn evaluate` does. By default, on its own version."""
    from pandas import DataFrame

    from model.evaluation.error_page import write_error_page

    if html:
        check_output(Path(html))
    stored = run.run if isinstance(run, Answerer) else Run.open(run)
    device = device or (str(run.network.device) if isinstance(run, Answerer) else "auto")
    version = stored.version(artifacts, version_name(artifact))
    [scored] = evaluate_runs([stored], version, split, programs, device)
    if html:
        write_error_page(Path(html), [scored], version.passages())
    shown = {key: scored.result[key] for key in ("f1", "em", "questions", "left_out", "finished")}
    details = DataFrame(with_own_columns(scored.rows, scored.questions))
    return Scores(**shown, details=details, report=scored.result)


def compare(
    runs: Sequence[Answerer | str | Path],
    split: str = "validation",
    *,
    programs: str = "predicted",
    questions: str | None = None,
    artifact: Tables | str | Path | None = None,
    artifacts: str | Path = "artifacts",
    device: str = "auto",
) -> dict[str, Any]:
    """What `paired-nmn compare --json` prints. Runs that differ only in seed form a group."""
    if not runs or isinstance(runs, str | Path):
        raise InputError("runs: needs a list of runs")
    stored = [run.run if isinstance(run, Answerer) else Run.open(run) for run in runs]
    return compare_runs(
        stored, split, programs, version_name(artifact), artifacts, device, questions
    )


def convert_qdmr(question: str, decomposition: str) -> str:
    """The program for a high-level QDMR. Raises InputError, with the reason, if there is none."""
    from pipeline.english.rejected import Rejected
    from pipeline.paper.rewrites import convert

    try:
        return str(convert(question, decomposition))
    except Rejected as rejected:
        raise InputError(f"decomposition: gives no program ({rejected})") from None


def score(
    gold: str | Path,
    predictions: str | Path | Mapping[str, str | Sequence[str]],
    encoding: str = "",
) -> Score:
    """DROP's F1 and exact match against a file of questions, for answers by query id."""
    given = predictions if isinstance(predictions, Mapping) else Path(predictions)
    return score_file(Path(gold), given, encoding)
