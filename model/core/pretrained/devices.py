"""Choosing a device and a precision. torch is imported on use, so importing this is free."""

from typing import TYPE_CHECKING

from model.core.errors import InputError, first_line

if TYPE_CHECKING:
    import torch

PRECISIONS = ("auto", "fp32", "bf16")


def pick_device(name: str = "auto") -> "torch.device":
    """The named device, or for "auto" the best one present, once it has been seen to work."""
    import torch

    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
        name = "mps" if name == "cpu" and torch.backends.mps.is_available() else name
    # cuDNN's attention plans again for each new shape, and nearly all of ours are new.
    torch.backends.cuda.enable_cudnn_sdp(False)
    # Whatever is not asked for in bf16 runs in true fp32, and not with TF32's ten-bit fractions.
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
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


def quiet_transformers() -> None:
    """Silence the report of unused weights, and the progress bar, that every load prints."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
