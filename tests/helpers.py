"""Running the commands as a user would, on tiny models that need no network."""

import json
import logging
import multiprocessing
import os
import re
import runpy
import shutil
import socket
import subprocess
import sys
import time
import warnings
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryFile
from unittest.mock import patch

import luigi
import pytest
import torch
from luigi.setup_logging import InterfaceLogging

from model.core.versions import Version
from pipeline import config
from pipeline.english import lexicon
from pipeline.sources.catalog import SAMPLE

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
REAL_DATA = ROOT.parent / "shared" / "data"
needs_real_data = pytest.mark.skipif(not REAL_DATA.is_dir(), reason="no real data at hand")

LUIGI = (BIN / "luigi", "--module", "pipeline")
MODEL = (sys.executable, "-m", "model")
PIPELINE = (sys.executable, "-m", "pipeline")

# What `fork` spares a new interpreter, by module or script, with the slow imports that it needs.
_BUILDING = ["pandas", "pipeline.cli", "pipeline.pairs.mining.scoring"]
_TRAINING = ["model.cli", "model.launch"]
_PRELOADED = {
    "luigi": _BUILDING,
    "pipeline": ["pipeline.cli"],
    "model": _TRAINING,
    "paired_nmn": _BUILDING + _TRAINING,
    "experiments": _TRAINING,
}
CAN_FORK = sys.platform == "linux" and not torch.cuda.is_available()
needs_fork = pytest.mark.skipif(not CAN_FORK, reason="it patches a command, which must be forked")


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


def run(*command, ok=True, cwd=None, fresh=False, **options):
    """Run a command to its end. `fresh`, `env` or any option of Popen gets a new interpreter."""
    process = start(*command, cwd=cwd, **options) if fresh or options else fork(*command, cwd=cwd)
    return finish(process, ok)


def fork(*command, cwd=None):
    """As `start`, but one of our own commands runs in a fork of this process.

    So it need not import torch again, sees what a test has patched, and can change nothing here.
    """
    program, *arguments = map(str, command)
    as_module = arguments[:1] == ["-m"] and Path(program).name.startswith("python")
    name = arguments[1] if as_module else Path(program).name.replace("-", "_")
    if name not in _PRELOADED or not CAN_FORK:
        return start(*command, cwd=cwd)
    for module in _PRELOADED[name]:
        import_module(module)
    if name in ("luigi", "paired_nmn"):  # the dictionaries take longer to load than a build
        lexicon.lemmas("kites")
        lexicon.inflect("kite", "NNS")
    return _Fork(command, partial(_be, program, arguments, as_module, cwd))


def on_two_processes(*command):
    """Run one of our commands as torchrun would, without its three new interpreters."""
    shared = {"WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free_port())}
    processes = []
    for rank in "01":
        with patch.dict(os.environ, shared, RANK=rank, LOCAL_RANK=rank):
            processes.append(fork(*command))
    return [finish(process) for process in processes]


class _Fork:
    """The part of Popen that the tests use."""

    def __init__(self, command, become):
        self.args, self.streams = command, [TemporaryFile("w+") for _ in "12"]  # noqa: SIM115
        self.child = multiprocessing.get_context("fork").Process(target=become, args=self.streams)
        self.child.start()
        self.pid, self.kill = self.child.pid, self.child.kill

    def poll(self):
        return self.child.exitcode

    returncode = property(poll)

    def communicate(self, timeout=None):
        self.child.join(timeout)
        assert self.poll() is not None, "it has not ended"
        with self.streams[0] as out, self.streams[1] as err:
            out.seek(0)
            err.seek(0)
            return out.read(), err.read()


def _be(program, arguments, as_module, cwd, out, err):
    """Become the command, as far as it can tell."""
    os.chdir(cwd or ".")
    os.dup2(out.fileno(), 1)
    os.dup2(err.fileno(), 2)
    sys.stdout, sys.stderr = out, err
    err.reconfigure(line_buffering=True)
    logging.root.handlers.clear()  # pytest's
    warnings.showwarning = lambda *warning: err.write(warnings.formatwarning(*warning[:4]))
    forget_settings()
    if as_module:
        sys.path.insert(0, str(Path.cwd()))
        sys.argv = arguments[1:]
        runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = [program, *arguments]
        runpy.run_path(program, run_name="__main__")


def forget_settings():
    """Undo what making a task does to a process, so that the next reads its own tasks.cfg."""
    config.load.cache_clear()
    luigi.configuration.get_config().clear()
    logger = logging.getLogger("luigi-interface")
    logger.filters.clear()
    logger.handlers.clear()
    InterfaceLogging._configured = False
    sys.modules.pop("luigi.cmdline", None)  # which keeps the arguments that it was imported with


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


def every_block(page):
    return re.findall(r"```(\w*)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def blocks(page, language):
    return [text for kind, text in every_block(page) if kind == language]
