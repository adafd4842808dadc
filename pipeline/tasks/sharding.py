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


def shard_count() -> Any:
    doc = "Tasks that the passages are split into. A killed run loses one per worker."
    return parameters.number(8, 1, 1000, doc, significant=False)


class ShardedStage(Stage):
    """Writes one table, in passage order whatever the number of shards."""

    table: ClassVar[str]
    row_type: ClassVar[Any]  # a dataclass with a `passage_id`
    shards: int

    def process(self, passage: str, questions: list[Question]) -> list[Any]:
        """The rows for one passage, given its pairable questions."""
        raise NotImplementedError

    def parts(self) -> list["Shard"]:
        return [Shard(self, index) for index in range(self.shards)]

    def prerequisites(self) -> list[luigi.Task]:
        return list(self.parts())

    def rows(self) -> list[Any]:
        return self.read(self.table, self.row_type)

    def build(self, folder: Path) -> Counts:
        parts = [read_table(part.folder / f"{self.table}.parquet") for part in self.parts()]
        merged = pa.concat_tables(parts).sort_by("passage_id")  # a stable sort
        write_table(folder / f"{self.table}.parquet", merged)
        return {self.table: len(merged), "passages": len(merged["passage_id"].unique())}


class _StageParameter(luigi.Parameter):
    def serialize(self, stage: ShardedStage) -> str:
        return f"{stage.task_family}_{stage.fingerprint}_{stage.shards}"


class Shard(luigi.Task):
    """Every nth passage of a sharded stage."""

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
        passages = stage.parent(Questions).passages()
        by_passage = sorted(pairable(stage.parent(Programs).questions()).items())
        label = f"{stage.task_family} {self.index + 1}/{stage.shards}"
        share = by_passage[self.index :: stage.shards]
        with tqdm(share, label, unit="passage", mininterval=1) as bar:
            rows = [row for key, asked in bar for row in stage.process(passages[key], asked)]
        with new_folder(self.folder, is_built) as folder:
            write(folder, stage.table, stage.row_type, rows)
            write_record(folder, {})
