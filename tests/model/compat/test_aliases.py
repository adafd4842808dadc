"""Released functions, classes and methods keep their import paths and their arguments.

released_names.txt was written by running this file on the code of 6b4bab9.
"""

import ast
import inspect
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest
import torch

RECORDED = Path(__file__).with_name("released_names.txt")


def arguments(code):
    """Positional ones by place and name, the others by name. "=" marks an optional one."""
    return [
        f"{'' if p.kind is p.KEYWORD_ONLY else at}{p.name}{'=' * (p.default is not p.empty)}"
        for at, p in enumerate(inspect.signature(code).parameters.values())
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]


def test_every_released_name_takes_its_arguments():
    for line in RECORDED.read_text().splitlines():
        module, name, *then = line.split()
        code = attrgetter(name)(import_module(module))
        now = arguments(code) if then else []
        assert all(old in now or f"{old}=" in now for old in then), line
        assert all(new in then or new.endswith("=") for new in now), line


def test_a_constant_set_by_its_old_path_takes_effect(monkeypatch):
    monkeypatch.setattr("model.training.trainer.WARMUP_SHARE", 0.5)
    assert import_module("model.training.loop").WARMUP_SHARE == 0.5
    monkeypatch.undo()
    assert import_module("model.training.loop").WARMUP_SHARE == 0.05


def test_a_name_that_never_was_is_still_missing():
    with pytest.raises(ImportError, match="nothing"):
        from model.nmn.symbolic import nothing  # noqa: F401
    with pytest.raises(ModuleNotFoundError):
        import_module("model.nmn.nothing")


def test_a_module_written_for_bare_tensors_runs(make_network, monkeypatch):
    from lessons import PASSAGES
    from model.nmn.calls import IMPLEMENTATIONS, implements

    from model.core.language import MODULES, parse
    from model.evaluation.predict import Predictor
    from model.nmn import extensions
    from model.nmn.modules import register, registry

    monkeypatch.setitem(MODULES, "mine", MODULES["filter"])
    monkeypatch.setitem(registry.IMPLEMENTATIONS, "mine", None)

    @implements("mine", largest=True)
    def mine(modules, calls, attention, largest):
        second = extensions.runner_up(modules, calls, modules.members(attention), largest=largest)
        return IMPLEMENTATIONS["find-max-num"](modules, calls, second + 0)

    predictor = Predictor(make_network(), PASSAGES)
    request = "game", "Goal?", parse("find-num(mine(find))")
    [old] = predictor.inspect([request])

    @register("mine")
    def typed(modules, calls, attention):
        return modules.run(
            "find-max-num", calls, modules.run("find-second-max-num", calls, attention)
        )

    [new] = predictor.inspect([request])
    torch.testing.assert_close(old.steps[1].output, new.steps[1].output, atol=0, rtol=0)


if __name__ == "__main__":
    for path in sorted(
        p for top in ("model", "paired_nmn", "pipeline") for p in Path(top).rglob("*.py")
    ):
        module = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
        tops = [n for n in ast.parse(path.read_text()).body if getattr(n, "name", "_")[0] != "_"]
        for top in tops:
            code = getattr(import_module(module), top.name)
            plain = inspect.isclass(code) and issubclass(code, Exception | str)
            print(
                module,
                top.name,
                *([] if plain or hasattr(code, "task_family") else arguments(code)),
            )
            for node in top.body if inspect.isclass(code) else ():
                if getattr(node, "name", "_")[0] != "_":
                    method = getattr(code, node.name)
                    print(
                        module,
                        f"{top.name}.{node.name}",
                        *(arguments(method) if callable(method) else []),
                    )
