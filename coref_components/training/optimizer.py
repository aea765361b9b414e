"""The papers' optimizer."""

from typing import Any, Optional

import torch
from allennlp.training.optimizers import Optimizer
from torch import nn

_ENCODER_PREFIX = "encoder.transformer."


@Optimizer.register("coref_adamw")
class CorefAdamW(Optimizer, torch.optim.AdamW):
    """AdamW with its own rate for the encoder. Registered as `coref_adamw`.

    `max_norm` clips the gradients of the encoder and of the head apart. Biases and the encoder's
    LayerNorm weights get no decay.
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
    ) -> None:
        groups: dict[tuple[bool, bool], dict[str, Any]] = {}
        for name, parameter in model_parameters:
            in_encoder = name.startswith(_ENCODER_PREFIX)
            decays = parameter.ndim > 1 if in_encoder else not name.endswith("bias")
            decay = encoder_weight_decay if in_encoder else weight_decay
            group = {
                "params": [],
                "encoder": in_encoder,
                "lr": encoder_lr if in_encoder else lr,
                "weight_decay": decay if decays else 0.0,
            }
            groups.setdefault((in_encoder, decays), group)["params"].append(parameter)
        super().__init__(list(groups.values()), betas=betas, eps=eps, fused=True)
        if max_norm is not None:
            self._max_norm = max_norm
            self.register_step_pre_hook(_clip_apart)


def _clip_apart(optimizer: Any, *_: Any) -> None:
    # Under `use_amp` a fused optimizer gets scaled gradients, and their scale.
    scale = getattr(optimizer, "grad_scale", None)
    limit = optimizer._max_norm * (1.0 if scale is None else float(scale))
    for in_encoder in (True, False):
        groups = [group for group in optimizer.param_groups if group["encoder"] == in_encoder]
        if parameters := [parameter for group in groups for parameter in group["params"]]:
            nn.utils.clip_grad_norm_(parameters, limit)
