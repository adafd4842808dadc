"""Worker processes that are spawned, and that are killed."""

from helpers import ROOT, built


def test_spawned_workers_keep_the_command_line(project):
    project.data.rename(project.path / "elsewhere")
    (project.path / "spawning.py").write_text(
        "import multiprocessing, pipeline\nmultiprocessing.set_start_method('spawn')"
    )
    flags = ("--paths-data", "elsewhere", "--Programs-rules", "paper", "--workers", "2")
    path = {"PYTHONPATH": f"{project.path}:{ROOT}"}
    result = project.luigi("Programs", "--module", "spawning", *flags, env=path)
    assert built(result) == {"Programs"}
    assert "--paths-data elsewhere" in result.stdout


def test_a_killed_worker_is_named(project):
    (project.path / "dying.py").write_text(
        "import signal, pipeline\n"
        "pipeline.Splits.build = lambda *_: signal.raise_signal(signal.SIGKILL)"
    )
    flags = ("--module", "dying", "--Splits-seed", "1", "--workers", "2")
    failed = project.build(*flags, env={"PYTHONPATH": f"{project.path}:{ROOT}"}, ok=False)
    [error] = [line for line in failed.stderr.splitlines() if line.startswith("ERROR")]
    assert "Splits" in error and "exit code -9" in error and "lower --workers" in error
