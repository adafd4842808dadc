"""Stages that run a model passage by passage, split into tasks that workers can share."""

from pathlib import Path
from typing import Any, ClassVar

import luigi
import pyarrow as pa
from tqdm import tqdm

from model.core.tables import Question, read_table, write_table
from pipeline.pairs.partners import pairable
from pipeline.store.outputs import is_built, new_folder, write_record
from pipeline.tasks import parameters
from pipeline.tasks.questions import Programs, Questions
from pipeline.tasks.stage import Counts, Stage, write
from pipeline.tasks.workers import WorkerTask


def shard_count() -> Any:
    doc = "Tasks that the passages are split into. A killed run loses one per worker."
    return parameters.number(8, 1, 1000, doc, significant=False)


class ShardedStage(Stage):
    """Writes its tables in passage order, whatever the number of shards."""

    table: ClassVar[str]
    row_type: ClassVar[Any]  # a dataclass with a `passage_id`
    other_tables: ClassVar[dict[str, Any]] = {}  # for rows of other types, by table
    block_size: ClassVar[int] = 1  # passages that go together, whatever the number of shards
    shards: int

    @property
    def tables(self) -> dict[str, Any]:
        return {self.table: self.row_type, **self.other_tables}

    def asked(self) -> dict[str, list[Question]]:
        """The passages to process, by id, each with its questions."""
        return pairable(self.parent(Programs).questions())

    def process(self, passage: str, questions: list[Question]) -> list[Any]:
        """The rows for one passage, given its questions."""
        raise NotImplementedError

    def process_block(self, block: list[tuple[str, list[Question]]]) -> list[Any]:
        """The rows for `block_size` passages, for a stage that batches across them."""
        return [row for passage, questions in block for row in self.process(passage, questions)]

    def parts(self) -> list["Shard"]:
        return [Shard(self, index) for index in range(self.shards)]

    def prerequisites(self) -> list[luigi.Task]:
        return list(self.parts())

    def rows(self) -> list[Any]:
        return self.read(self.table, self.row_type)

    def build(self, folder: Path) -> Counts:
        merged = {}
        for name in self.tables:
            parts = [read_table(part.folder / f"{name}.parquet") for part in self.parts()]
            merged[name] = pa.concat_tables(parts).sort_by("passage_id")  # a stable sort
            write_table(folder / f"{name}.parquet", merged[name])
        sizes = {name: len(table) for name, table in merged.items()}
        return sizes | {"passages": len(merged[self.table]["passage_id"].unique())}


class _StageParameter(luigi.Parameter):
    def serialize(self, stage: ShardedStage) -> str:
        return f"{stage.task_family}_{stage.fingerprint}_{stage.shards}"


class Shard(WorkerTask):
    """Every nth block of passages of a sharded stage."""

    stage: Any = _StageParameter()
    index: Any = luigi.IntParameter()

    @property
    def folder(self) -> Path:
        return self.stage.folder.with_suffix(f".shard-{self.index}-of-{self.stage.shards}")

    def requires(self) -> list[Stage]:
        return self.stage.parents

    def complete(self) -> bool:
        return is_built(self.folder)

    def run(self) -> None:
        stage = self.stage
        stage.announce_device()
        passages = stage.parent(Questions).passages()
        by_passage = sorted(stage.asked().items())
        size = stage.block_size
        blocks = [by_passage[at : at + size] for at in range(0, len(by_passage), size)]
        shares = [blocks[index :: stage.shards] for index in range(stage.shards)]
        finished = [shares[part.index] for part in stage.parts() if part.complete()]
        rows = []
        # Each shard takes up the stage's one bar where the others left it; the last leaves it.
        with tqdm(
            desc=stage.task_family,
            total=len(by_passage),
            initial=sum(len(block) for share in finished for block in share),
            leave=len(finished) == stage.shards - 1,
            unit="passage",
            mininterval=1,
        ) as bar:
            for block in shares[self.index]:
                rows += stage.process_block([(passages[key], asked) for key, asked in block])
                bar.update(len(block))
        with new_folder(self.folder, is_built) as folder:
            for name, row_type in stage.tables.items():
                write(folder, name, row_type, (row for row in rows if isinstance(row, row_type)))
            write_record(folder, {})
