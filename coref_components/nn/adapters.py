"""Low-rank adapters (LoRA) over an encoder whose own weights are never trained or stored."""

from typing import Any

from allennlp.common import FromParams
from torch import Tensor, nn

from coref_components.common.errors import InputError
from coref_components.common.options import positive

_ADAPTER = ".lora_"
_AWAITED = "_awaited_adapters"


class Adapters(FromParams):
    """An update of rank `rank`, scaled by `alpha / rank`, to each linear layer not frozen."""

    def __init__(self, rank: int = 16, alpha: float = 32.0) -> None:
        positive(rank=rank, alpha=alpha)
        self.rank, self.alpha = rank, alpha

    def attach(self, transformer: nn.Module) -> None:
        """From now on, the transformer's state dict holds the adapters alone."""
        from peft import LoraConfig, inject_adapter_in_model

        alpha: Any = self.alpha  # peft declares an int, and takes any number
        config = LoraConfig(
            r=self.rank, lora_alpha=alpha, target_modules=list(_targets(transformer))
        )
        inject_adapter_in_model(config, transformer)
        transformer.register_state_dict_post_hook(_drop_base)
        transformer.register_load_state_dict_pre_hook(_keep_base)

    def merge_on_loading(self, transformer: nn.Module) -> None:
        """Leaves the transformer plain, and marks it for `merge_adapters`."""
        setattr(transformer, _AWAITED, self)

    def merge(self, transformer: nn.Module, state: dict[str, Tensor], prefix: str) -> None:
        """Adds the adapters in `state` to a plain transformer, whose weights take their place.

        Prediction then costs nothing extra, and does not wait for peft's import.
        """
        for name, layer in _targets(transformer).items():
            shapes = {"A": (self.rank, layer.in_features), "B": (layer.out_features, self.rank)}
            factors = []
            for letter, shape in shapes.items():
                key = f"{prefix}{name}{_ADAPTER}{letter}.default.weight"
                if key not in state:
                    raise InputError(f"missing weight {key}")
                if state[key].shape != shape:
                    raise InputError(f"{key} has the shape {[*state[key].shape]}, not {[*shape]}")
                factors.append(state.pop(key).to(layer.weight))
            layer.weight.data.addmm_(factors[1], factors[0], alpha=self.alpha / self.rank)
        state.update(transformer.state_dict(prefix=prefix))


def merge_adapters(model: nn.Module, state: dict[str, Tensor]) -> None:
    """Merges the adapters in `state` into each transformer of `model` that awaits them."""
    for name, module in model.named_modules():
        if (adapters := getattr(module, _AWAITED, None)) is not None:
            adapters.merge(module, state, f"{name}.")


def _targets(transformer: nn.Module) -> dict[str, nn.Linear]:
    return {
        name: module
        for name, module in transformer.named_modules()
        if isinstance(module, nn.Linear) and module.weight.requires_grad
    }


def _drop_base(module: nn.Module, state: dict[str, Tensor], prefix: str, *_: object) -> None:
    for name in [name for name in state if name.startswith(prefix) and _ADAPTER not in name]:
        del state[name]


def _keep_base(module: nn.Module, state: dict[str, Tensor], prefix: str, *_: object) -> None:
    for path, part in module.named_modules():
        stored = (name for name in part._buffers if name not in part._non_persistent_buffers_set)
        for name in (*part._parameters, *stored):
            key = prefix + f"{path}.{name}".lstrip(".")
            if _ADAPTER not in key and getattr(part, name) is not None:
                state.setdefault(key, getattr(part, name))
