"""Where a user's corrections are named."""

from functools import cache
from pathlib import Path
from typing import Any

import luigi

from model.core.output.terminal import warn
from model.core.tables import DROP_ORIGIN
from pipeline.corrections import Correction, read_corrections
from pipeline.refused import Tables, apply_vetoes
from pipeline.sources.datafile import DataFile
from pipeline.tasks.parameters import encoding, text


class Corrections(luigi.Config):
    """No stage of its own: Programs takes the programs, and PairingDataset the vetoes.

    So a veto, which may be of any source's pair, reruns nothing.
    """

    path = text("", "A JSON Lines or CSV file of programs to set or remove, and pairs to veto.")
    encoding = encoding("path")

    @property
    def file(self) -> DataFile:
        return DataFile(Path(self.path), encoding=self.encoding)

    def lines(self) -> list[Correction]:
        return _read(self.file, self.file.sha256) if self.path else []

    def programs(self) -> dict[str, str]:
        return {line.question_id: line.program for line in self.lines() if line.program}

    def apply(self, tables: Tables) -> tuple[Tables, dict[str, Any]]:
        """The tables without the vetoed pairs, and what the manifest says of the corrections."""
        corrected, idle_vetoes = apply_vetoes(tables, self.lines())
        questions = tables["questions"].select(["question_id", "origin"]).to_pylist()
        asked = {row["question_id"] for row in questions if row["origin"] == DROP_ORIGIN}
        idle, unmatched = set(idle_vetoes), []
        for line in self.lines():
            if line.program and line.question_id not in asked:
                cause = f"no question has the id '{line.question_id}'"
            elif line in idle:
                cause = f"no pair joins '{line.question_id}' and '{line.partner_id}'"
            elif not line.program and line.veto is None:
                cause = "it has neither a 'program' nor a 'veto'"
            else:
                continue
            unmatched.append(f"{line.place}: matches nothing: {cause}")
        for message in unmatched:
            warn(f"{self.file}: {message}")
        return corrected, {
            "programs": len(asked.intersection(self.programs())),
            "vetoed": len(tables["pairs"]) - len(corrected["pairs"]),
            "unmatched": unmatched,
        }


@cache
def _read(file: DataFile, sha256: str) -> list[Correction]:
    return read_corrections(file)
