"""Running the two command lines as a user would, on tiny models that need no network."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from model.core.versions import Version
from pipeline.sources.catalog import SAMPLE

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
REAL_DATA = ROOT.parent / "shared" / "data"
needs_real_data = pytest.mark.skipif(not REAL_DATA.is_dir(), reason="no real data at hand")

LUIGI = (BIN / "luigi", "--module", "pipeline")
MODEL = (sys.executable, "-m", "model")
PIPELINE = (sys.executable, "-m", "pipeline")


def start(*command, cwd=None, env=None, **options):
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"} | (env or {})
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.Popen(list(map(str, command)), cwd=cwd, env=environment, text=True, **options)


def finish(process, ok=True):
    try:
        out, err = process.communicate(timeout=300)
    finally:
        process.kill()
    assert (process.returncode == 0) == ok, f"exit {process.returncode}\n{out}\n{err}"
    assert "Traceback" not in err, err
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def run(*command, ok=True, **options):
    return finish(start(*command, **options), ok)


def wait_for(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None, "the process ended first"
        assert time.monotonic() < deadline
        time.sleep(0.005)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def built(result):
    """The stages that a run built, in no order."""
    return {line.split()[1] for line in result.stderr.splitlines() if line.startswith("Building ")}


def copy_short_sample(folder):
    """The sample corpus without the many brief passages that only a pretrained encoder needs."""
    shutil.copytree(SAMPLE, folder)
    train = folder / "drop" / "drop_dataset_train.json"
    train.write_text(json.dumps(dict(list(json.loads(train.read_text()).items())[:30]), indent=1))
    return folder


class Project:
    """A working folder with a tasks.cfg and its own copy of the sample corpus."""

    def __init__(self, path, models):
        self.path, self.models = path, models
        self.data, self.artifacts = path / "data", path / "artifacts"
        if not self.data.exists():
            copy_short_sample(self.data)
            self.configure()

    def configure(self, sources="found,template", extra=""):
        # A random BART's questions would pass neither the reader nor the strict rule.
        lenient = "[GeneratedPairs]\nrule = paper\n"
        extra = extra.replace("[GeneratedPairs]\n", lenient)
        (self.path / "tasks.cfg").write_text(
            f"[paths]\ndata = data\n[PairingDataset]\nsources = {sources}\n"
            f"[FoundCandidates]\nmodel = {self.models / 'bert'}\njudge = {self.models / 'judge'}\n"
            f"[GeneratedQuestions]\nreader = {self.models / 'reader'}\nchecks = no\n"
            f"[QuestionGenerator]\nmodel = {self.models / 'bart'}\nlearning_rate = 0.005\n"
            f"epochs = 3\ntrain_embeddings = yes\nprecision = fp32\n{extra}"
        )

    def luigi(self, *arguments, **options):
        return run(*LUIGI, *arguments, cwd=self.path, **options)

    def build(self, *arguments, **options):
        return self.luigi("PairingDataset", *arguments, **options)

    def tool(self, *arguments, **options):
        return run(*PIPELINE, *arguments, cwd=self.path, **options)

    def json(self, *arguments):
        return json.loads(self.tool(*arguments, "--json").stdout)

    def version(self, name="latest"):
        return Version.open(name, self.artifacts)

    def stage(self, name):
        [folder] = (f for f in (self.artifacts / "stages" / name).glob("[!.]*") if not f.suffix)
        return folder


def drop_file(path, passages):
    """Write {passage id: (text, [qa pair, ...])} in DROP's layout."""
    document = {key: {"passage": text, "qa_pairs": qas} for key, (text, qas) in passages.items()}
    path.write_text(json.dumps(document))
    return path
