"""Low-rank adapters (LoRA) over an encoder whose own weights are never trained or stored."""

from typing import Any

from allennlp.common import FromParams
from torch import Tensor, nn

from coref_components.options import positive

_ADAPTER = ".lora_"


class Adapters(FromParams):
    """An update of rank `rank`, scaled by `alpha / rank`, to each linear layer not frozen."""

    def __init__(self, rank: int = 16, alpha: float = 32.0) -> None:
        positive(rank=rank, alpha=alpha)
        self.rank, self.alpha = rank, alpha

    def attach(self, transformer: Any) -> None:
        """From now on, the transformer's state dict holds the adapters alone."""
        from peft import LoraConfig, inject_adapter_in_model

        layers = [
            name
            for name, module in transformer.named_modules()
            if isinstance(module, nn.Linear) and module.weight.requires_grad
        ]
        alpha: Any = self.alpha  # peft declares an int, and takes any number
        config = LoraConfig(r=self.rank, lora_alpha=alpha, target_modules=layers)
        inject_adapter_in_model(config, transformer)
        transformer.register_state_dict_post_hook(_drop_base)
        transformer.register_load_state_dict_pre_hook(_keep_base)


def _drop_base(module: nn.Module, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
    for name in [name for name in state if name.startswith(prefix) and _ADAPTER not in name]:
        del state[name]


def _keep_base(module: nn.Module, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
    for path, part in module.named_modules():
        stored = (name for name in part._buffers if name not in part._non_persistent_buffers_set)
        for name in (*part._parameters, *stored):
            key = prefix + f"{path}.{name}".lstrip(".")
            if _ADAPTER not in key and getattr(part, name) is not None:
                state.setdefault(key, getattr(part, name))
