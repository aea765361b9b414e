"""From a device's name to a device that this machine has."""

import torch

from coref_components.common.errors import InputError


def choose_device(name: str | int | torch.device | None) -> torch.device:
    """The device called `name`, once it is known to be there.

    Args:
        name: What torch calls it, such as `cpu`, `cuda:1` or `mps`; or AllenNLP's number, which is
            -1 for the CPU; or None, for a CUDA GPU if there is one.
    """
    if name is None:
        name = "cuda" if torch.cuda.is_available() else "cpu"
    elif isinstance(name, int):
        name = "cpu" if name < 0 else f"cuda:{name}"
    try:
        device = torch.device(name)
        present = torch.get_device_module(device.type).device_count()
    except (RuntimeError, TypeError):
        raise InputError(f"{name!r} is no device; give cpu, cuda, cuda:N or mps") from None
    if (device.index or 0) >= present:
        raise InputError(f"there is no {device}: torch finds {present} GPU(s) of that kind")
    return device


def device_number(device: torch.device, job: str) -> int:
    """AllenNLP's number for `device`, for a `job` that runs only on the CPU or on CUDA."""
    if device.type not in ("cpu", "cuda"):
        raise InputError(f"{job} runs on cpu or cuda, not on {device}")
    return -1 if device.type == "cpu" else device.index or 0


def for_allennlp(device: torch.device) -> int | torch.device:
    """What to pass as `cuda_device`: a number where there is one, and else the device itself."""
    return device_number(device, "AllenNLP") if device.type in ("cpu", "cuda") else device
