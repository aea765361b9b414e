"""The papers' optimizer."""

import re
from typing import Any, Optional

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.training.optimizers import Optimizer
from torch import nn

# A plugin's encoder may hold the pretrained one at any depth.
_PRETRAINED = re.compile(r"encoder\.(\w+\.)*?transformer\.")
_GROUP_KEYS = ("lr", "betas", "eps", "weight_decay", "requires_grad")

ParameterGroups = list[tuple[list[str], dict[str, Any]]]


@Optimizer.register("coref_adamw")
class CorefAdamW(Optimizer, torch.optim.AdamW):
    """AdamW with its own rate for the encoder. Registered as `coref_adamw`.

    `max_norm` clips the gradients of the encoder and of the head apart. Biases and the encoder's
    LayerNorm weights get no decay. `parameter_groups` is as in AllenNLP's optimizers: pairs of
    regular expressions for the names of weights, and the options that differ for them.
    """

    def __init__(
        self,
        model_parameters: list[tuple[str, nn.Parameter]],
        *,
        lr: float = 3e-4,
        encoder_lr: float = 1e-5,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-6,
        weight_decay: float = 0.0,
        encoder_weight_decay: float = 0.01,
        max_norm: Optional[float] = None,
        parameter_groups: Optional[ParameterGroups] = None,
    ) -> None:
        listed = parameter_groups or []
        _check_groups(listed, [name for name, _ in model_parameters])
        groups: dict[tuple[bool, bool, int | None], dict[str, Any]] = {}
        for name, parameter in model_parameters:
            own = _group_of(name, listed)
            options = {} if own is None else dict(listed[own][1])
            if not options.pop("requires_grad", True):
                parameter.requires_grad_(False)
                continue
            in_encoder = bool(_PRETRAINED.match(name))
            decays = parameter.ndim > 1 if in_encoder else not name.endswith("bias")
            decay = encoder_weight_decay if in_encoder else weight_decay
            group = {
                "params": [],
                "encoder": in_encoder,
                "lr": encoder_lr if in_encoder else lr,
                "weight_decay": decay if decays else 0.0,
                **options,
            }
            groups.setdefault((in_encoder, decays, own), group)["params"].append(parameter)
        super().__init__(list(groups.values()), betas=betas, eps=eps, fused=True)
        if max_norm is not None:
            self._max_norm = max_norm
            self.register_step_pre_hook(_clip_apart)


def _check_groups(groups: ParameterGroups, names: list[str]) -> None:
    for patterns, options in groups:
        if unknown := sorted(set(options) - set(_GROUP_KEYS)):
            raise ConfigurationError(
                f"parameter_groups: {unknown[0]} is no option; they are {', '.join(_GROUP_KEYS)}"
            )
        for pattern in patterns:
            if not any(re.search(pattern, name) for name in names):
                raise ConfigurationError(f"parameter_groups: {pattern!r} matches no trained weight")


def _group_of(name: str, groups: ParameterGroups) -> int | None:
    matching = [
        index
        for index, (patterns, _) in enumerate(groups)
        if any(re.search(pattern, name) for pattern in patterns)
    ]
    if len(matching) > 1:
        raise ConfigurationError(f"parameter_groups: the weight {name} is in more than one group")
    return matching[0] if matching else None


def _clip_apart(optimizer: CorefAdamW, *_: object) -> None:
    # Under `use_amp` a fused optimizer gets scaled gradients, and their scale.
    scale = getattr(optimizer, "grad_scale", None)
    limit = optimizer._max_norm * (1.0 if scale is None else float(scale))
    for in_encoder in (True, False):
        groups = [group for group in optimizer.param_groups if group["encoder"] == in_encoder]
        if parameters := [parameter for group in groups for parameter in group["params"]]:
            nn.utils.clip_grad_norm_(parameters, limit)
