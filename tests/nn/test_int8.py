import pytest
import torch

from coref_components.nn.int8 import Int8Linear, use_int8

pytestmark = pytest.mark.skipif(torch.backends.quantized.engine == "none", reason="no int8 kernels")


@pytest.fixture
def layer():
    torch.manual_seed(0)
    module = torch.nn.Sequential(torch.nn.Linear(256, 300), torch.nn.Linear(300, 1)).eval()
    use_int8(module)
    assert [type(part) for part in module] == [Int8Linear, torch.nn.Linear]
    return module[0]


def error(layer, inputs):
    with torch.no_grad():
        expected = torch.nn.functional.linear(inputs, layer.weight, layer.bias)
        return (layer(inputs) - expected).norm(dim=-1) / expected.norm(dim=-1)


def test_large_channels_and_rows_do_not_spoil_the_others(layer):
    inputs = torch.randn(2, 20, 256)
    inputs[..., 7] = 500
    inputs[0, 0] *= 100
    with torch.no_grad():
        layer.weight[:, 7] = 0  # so that the large channel cannot hide the error of the rest
    assert error(layer, inputs).min() > 1e-4 and error(layer, inputs).max() < 0.03


def test_new_weights_are_noticed(layer):
    inputs = torch.randn(5, 256)
    error(layer, inputs)
    layer.load_state_dict(torch.nn.Linear(256, 300).state_dict())
    assert error(layer, inputs).max() < 0.03


def test_training_and_empty_inputs_use_the_float_weights(layer):
    assert error(layer, torch.zeros(0, 256)).shape == (0,)
    assert error(layer.train(), torch.randn(5, 256)).max() == 0
