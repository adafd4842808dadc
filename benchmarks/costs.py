"""The time and memory that other processes take, and copies of a data set to try them on."""

import csv
import math
import platform
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random

from model.core.files import parse_json, temporary_sibling, write_json
from pipeline.sources.catalog import BREAK, DROP, SQUAD
from pipeline.sources.qdmr import read_decompositions


def cost(work: Callable[[], object]) -> dict[str, float]:
    """Of the processes that `work` starts. It is called in a new one, which has had no others."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_cost, work).result()


def _cost(work: Callable[[], object]) -> dict[str, float]:
    started = time.perf_counter()
    work()
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    in_a_gib = 2**30 if platform.system() == "Darwin" else 2**20  # bytes there, and KiB elsewhere
    return {
        "seconds": time.perf_counter() - started,
        "processor_seconds": used.ru_utime + used.ru_stime,
        "peak_gib": used.ru_maxrss / in_a_gib,
    }


def write_copies(data: Path, folder: Path, times: int, share: float = 1) -> None:
    """Copies of a share of DROP, and of BREAK, that differ in ids and text, so none is a repeat."""
    scratch = temporary_sibling(folder)
    # In another process, since a child's peak memory is never reported below its parent's.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(_write_copies, data, scratch, times, share).result()
    scratch.rename(folder)


def _write_copies(data: Path, folder: Path, times: int, share: float) -> None:
    (folder / DROP.folder).mkdir(parents=True)
    (folder / SQUAD.folder).symlink_to(data.resolve() / SQUAD.folder)
    for split in ("train", "dev"):
        entries = [e for f in DROP.find(data, split) for e in parse_json(f.read(), f).items()]
        copies = {
            f"{copy}{passage_id}": {
                "passage": f"{entry['passage']} {'z' * (copy + 1)}",
                "qa_pairs": [
                    qa | {"query_id": f"{qa['query_id']}-{copy}"} for qa in entry["qa_pairs"]
                ],
            }
            for passage_id, entry in Random(0).sample(entries, math.ceil(share * len(entries)))
            for copy in range(times)
        }
        write_json(folder / DROP.folder / DROP.file.format(split), copies)
    steps, _ = read_decompositions([*BREAK.find(data, "train"), *BREAK.find(data, "dev")])
    rows = [(f"DROP_train_{n}{key}-{n}", text) for key, text in steps.items() for n in range(times)]
    path = folder / BREAK.folder / BREAK.file.format("train")
    path.parent.mkdir(parents=True)
    with path.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows([("question_id", "decomposition"), *rows])
