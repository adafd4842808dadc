"""The training log: JSON Lines, and TensorBoard where it is installed."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from model.core.files import write_text
from model.runs import METRICS, TENSORBOARD


class MetricsLog:
    def __init__(self, folder: Path, done: int, resumed: bool) -> None:
        """Continue after update `done`, forgetting any later ones that a killed run logged."""
        self.path, self.resumed = folder / METRICS, resumed
        text = self.path.read_text(encoding="utf-8") if self.path.exists() else ""
        whole_lines = [line for line in text.splitlines(keepends=True) if line.endswith("}\n")]
        write_text(self.path, "".join(whole_lines[:done]))
        self.board = None
        if find_spec("tensorboard"):
            from torch.utils.tensorboard import SummaryWriter

            self.board = SummaryWriter(str(folder / TENSORBOARD), purge_step=done + 1)

    def write(self, line: dict[str, Any]) -> None:
        if self.resumed:
            line, self.resumed = line | {"resumed": True}, False
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(line) + "\n")
        if self.board:
            for name, value in line.items():
                if isinstance(value, float):
                    self.board.add_scalar(name, value, line["step"])

    def close(self) -> None:
        if self.board:
            self.board.close()
