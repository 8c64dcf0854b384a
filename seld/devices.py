"""Where networks run, and in what precision."""

import os
import shutil
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import torch

from seld.config import Precision


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def compute_dtype(device: torch.device, precision: Precision = "auto") -> torch.dtype:
    """'auto' takes 16 bits only where the hardware has them: emulation is far slower than fp32."""
    if precision != "auto":
        return {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}[precision]
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def can_compile(device: torch.device) -> bool:
    """On a GPU that Triton supports, with the C compiler and Python headers that it needs."""
    has_headers = Path(sysconfig.get_path("include"), "Python.h").exists()
    has_tools = has_headers and find_spec("triton") and shutil.which(os.environ.get("CC", "gcc"))
    return (
        device.type == "cuda" and bool(has_tools) and torch.cuda.get_device_capability() >= (8, 0)
    )


def autocast(device: torch.device, precision: Precision = "auto") -> torch.autocast:
    dtype = compute_dtype(device, precision)
    if dtype == torch.float32:
        return torch.autocast(device.type, enabled=False)
    return torch.autocast(device.type, dtype)
