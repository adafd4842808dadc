"""The training log: JSON Lines, and TensorBoard where it is installed."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from model.core.files import write_text
from model.runs import METRICS, TENSORBOARD


class MetricsLog:
    def __init__(self, folder: Path, saved_line: dict[str, Any] | None, resumed: bool) -> None:
        """Continue after a checkpoint's line, forgetting later ones that a killed run logged."""
        self.path, self.resumed = folder / METRICS, resumed
        done = saved_line["step"] if saved_line else 0
        text = self.path.read_text(encoding="utf-8") if self.path.exists() else ""
        kept = [line for line in text.splitlines(keepends=True) if line.endswith("}\n")][:done]
        if len(kept) < done:
            kept.append(json.dumps(saved_line) + "\n")
        write_text(self.path, "".join(kept))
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
