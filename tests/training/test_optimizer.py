import pytest
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.training.optimizers import Optimizer

from coref_components.testing.tiny import tiny_config
from tests.support import build


def rates(encoder, groups):
    weights = list(build(tiny_config(encoder)).model.named_parameters())
    params = Params({"type": "coref_adamw", "lr": 0.1, "encoder_lr": 0.2})
    params["parameter_groups"] = groups
    optimizer = Optimizer.from_params(params, model_parameters=weights)
    by_id = {id(p): group["lr"] for group in optimizer.param_groups for p in group["params"]}
    return {name: by_id.get(id(weight)) for name, weight in weights}


def test_a_group_changes_only_its_own_weights(encoder):
    groups = [[["^scorer"], {"lr": 0.3}], [["word_embeddings"], {"requires_grad": False}]]
    found = rates(encoder, groups)
    assert found.pop("encoder.transformer.embeddings.word_embeddings.weight") is None
    by_part = {(name.split(".")[0], rate) for name, rate in found.items()}
    expected = {"encoder": 0.2, "extractor": 0.1, "antecedent_pruner": 0.1, "scorer": 0.3}
    assert by_part == set(expected.items())


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ([[["^scorrer"], {"lr": 1}]], "matches no trained weight"),
        ([[["^scorer"], {"rate": 1}]], "rate is no option"),
        ([[["^scorer"], {"lr": 1}], [["bias"], {"lr": 2}]], "in more than one group"),
    ],
)
def test_a_faulty_group_says_why(encoder, groups, message):
    with pytest.raises(ConfigurationError, match=message):
        rates(encoder, groups)
