"""Cheaper arithmetic, where the machine has it."""

import contextlib
import functools
import time
import warnings
from collections.abc import Callable
from typing import Any

import torch

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def autocast(precision: str) -> Any:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=precision == "bfloat16")


def in_precision(module: Any, precision: str) -> Any:
    """For int8 it is a copy, which cannot learn."""
    if precision != "int8":
        return module
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # PyTorch is moving this to a package of its own.
        return torch.ao.quantization.quantize_dynamic(
            module, {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
        )


@functools.cache
def faster_precisions() -> list[str]:
    """Those that clearly beat float32 on this machine, fastest first."""
    if DEVICE.type == "cuda":
        return ["bfloat16"] if torch.cuda.is_bf16_supported(including_emulation=False) else []
    seconds = {}
    for precision in ("float32", "bfloat16", "int8"):
        with contextlib.suppress(RuntimeError, AttributeError):  # This build or CPU lacks it.
            layer = in_precision(torch.nn.Sequential(torch.nn.Linear(768, 768)), precision)
            with torch.inference_mode(), autocast(precision):
                work = functools.partial(layer, torch.ones(1000, 768))
                seconds[precision] = min(_time(work) for _ in range(4))
    faster = [name for name in seconds if 1.3 * seconds[name] < seconds["float32"]]
    return sorted(faster, key=seconds.__getitem__)


def _time(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
