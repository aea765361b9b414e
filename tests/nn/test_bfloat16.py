import pytest
import torch

import coref_components
from coref_components.nn import bfloat16
from tests.support import TINY


def converted(monkeypatch, native):
    monkeypatch.setattr(bfloat16, "processor_has_bfloat16", lambda: native)
    torch.manual_seed(0)
    module = torch.nn.Sequential(torch.nn.Linear(256, 300), torch.nn.Linear(300, 1)).eval()
    bfloat16.use_bfloat16(module)
    return module


@pytest.fixture
def layer(monkeypatch):
    return converted(monkeypatch, native=True)[0]


def error(layer, inputs):
    with torch.no_grad():
        expected = torch.nn.functional.linear(inputs, layer.weight, layer.bias)
        return (layer(inputs) - expected).norm(dim=-1) / expected.norm(dim=-1)


@pytest.mark.parametrize("native", [True, False])
def test_only_wide_layers_change_and_only_where_the_processor_gains(native, monkeypatch):
    kinds = [type(part) for part in converted(monkeypatch, native)]
    assert kinds == [bfloat16.BFloat16Linear if native else torch.nn.Linear, torch.nn.Linear]


def test_the_error_is_that_of_rounding_whatever_the_scale(layer):
    inputs = torch.randn(2, 20, 256)
    inputs[..., 7] = 500
    inputs[0, 0] *= 100
    assert error(layer, inputs).min() > 1e-4 and error(layer, inputs).max() < 0.01


def test_new_weights_are_noticed(layer):
    inputs = torch.randn(5, 256)
    error(layer, inputs)
    layer.load_state_dict(torch.nn.Linear(256, 300).state_dict())
    assert error(layer, inputs).max() < 0.01


def test_training_uses_the_float_weights_and_no_input_is_too_short(layer):
    assert error(layer, torch.zeros(0, 256)).shape == (0,)
    assert error(layer.train(), torch.randn(5, 256)).max() == 0


def test_the_key_int8_keeps_a_real_models_clusters():
    documents = list(coref_components.read_documents(TINY))
    exact, rounded = (
        [result.char_clusters for result in model.predict(documents)]
        for model in (
            coref_components.load("fast", device="cpu", overrides={"model.int8": int8})
            for int8 in (False, True)
        )
    )
    assert any(exact) and rounded == exact
