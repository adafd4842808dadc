"""The device, the precision and torch's global settings. torch is imported only on use."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from model.core.errors import InputError, first_line

if TYPE_CHECKING:
    import torch

PRECISIONS = ("auto", "fp32", "bf16")
_FP32_OPERATIONS = "cuda.matmul cudnn.conv cudnn.rnn mkldnn.matmul mkldnn.conv mkldnn.rnn".split()


def pick_device(name: str = "auto") -> "torch.device":
    """The named device, or for "auto" the best one present, once it has been seen to work."""
    import torch

    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
        name = "mps" if name == "cpu" and torch.backends.mps.is_available() else name
    try:
        probe = torch.ones(1, device=name)
        (probe + probe).item()  # a GPU that this build has no kernels for still gives memory
    except (AssertionError, ImportError, RuntimeError) as error:
        cause = first_line(error)[:120]
        raise InputError(f"device '{name}': not usable here ({cause})") from error
    return probe.device


def describe_device(device: "torch.device") -> str:
    import torch

    model = f" ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else ""
    return f"{device}{model}"


def uses_bf16(precision: str, device: "torch.device") -> bool:
    """For "auto", whether the hardware has bf16 instructions; emulating them is slower."""
    import torch

    if precision != "auto":
        return precision == "bf16"
    if device.type == "cuda":
        with torch.cuda.device(device):  # or torch asks the current GPU
            return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def uses_int8(precision: str, device: "torch.device") -> bool:
    """Whether a frozen reader is quantised, which pays only with VNNI instructions."""
    import torch

    return precision == "auto" and device.type == "cpu" and torch.cpu._is_vnni_supported()


@contextmanager
def torch_settings(deterministic: bool = False) -> Iterator[None]:
    """Ours, in place of the caller's, for the length of a block or of a decorated function."""
    import torch

    backends = torch.backends
    with quiet_transformers(), ExitStack() as undo:

        def change(write: Callable[[Any], None], before: Any, ours: Any) -> None:
            if before != ours:  # or two threads could put back each other's
                write(ours)
                undo.callback(write, before)

        # cuDNN's attention plans again for each new shape, and nearly all of ours are new.
        change(backends.cuda.enable_cudnn_sdp, backends.cuda.cudnn_sdp_enabled(), False)
        # Whatever is not asked for in bf16 runs in true fp32, and not with shorter fractions.
        for name in _FP32_OPERATIONS:
            operation = attrgetter(name)(backends)
            if (before := operation.fp32_precision) != "none":
                change(partial(setattr, operation, "fp32_precision"), before, "ieee")
        if deterministic and not torch.are_deterministic_algorithms_enabled():
            change(torch.use_deterministic_algorithms, False, True)
            fill = torch.utils.deterministic, "fill_uninitialized_memory"
            change(partial(setattr, *fill), getattr(*fill), False)
        yield


def own_random_numbers() -> AbstractContextManager[None]:
    """What a block seeds or draws leaves the caller's random numbers as they were."""
    import torch

    gpus = torch.cuda.device_count() if torch.cuda.is_initialized() else 0
    return torch.random.fork_rng(range(gpus), device_type="cuda")


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Without the report of unused weights, and the progress bar, that every load prints."""
    from transformers.utils import logging

    with ExitStack() as undo:
        if (level := logging.get_verbosity()) < logging.ERROR:
            logging.set_verbosity_error()
            undo.callback(logging.set_verbosity, level)
        if (hook := logging.set_tqdm_hook(_hidden_bar)) is not _hidden_bar:
            undo.callback(logging.set_tqdm_hook, hook)
        yield


def _hidden_bar(bar: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return bar(*arguments, **options | {"disable": True})
