"""Fine-tuning a model whose parts differ from the archive's."""

import pytest
import torch

from coref_components import InputError
from coref_components.archives.configs import build_predictor
from coref_components.archives.opening import load_predictor, read_archived_config

REFINER = {"refiner": {"type": "attended_antecedent"}}
NO_MERGER = {"merger": None, "dual_loss": False}


@pytest.fixture
def weights_from(archive):
    def build(**changes):
        config = read_archived_config(str(archive))
        config["model"] |= changes | {"initial_weights": str(archive)}
        vocabulary = load_predictor(str(archive)).model.vocab
        genres = vocabulary.get_token_to_index_vocabulary("genres")
        return build_predictor(config, genres).model.state_dict()

    return build


def test_named_parts_come_go_or_start_anew_and_the_rest_is_kept(weights_from):
    before = weights_from()
    reset = ["refiner", "merger", "scorer.ffnn.left"]
    after = weights_from(**REFINER, **NO_MERGER, reset_weights=reset)
    assert {name.split(".")[0] for name in before.keys() ^ after.keys()} == {"refiner", "merger"}
    changed = {n for n in before.keys() & after.keys() if not torch.equal(before[n], after[n])}
    assert changed == {"scorer.ffnn.left.weight", "scorer.ffnn.left.bias"}  # not left_factor


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (REFINER, "missing weight refiner"),
        (NO_MERGER, "unknown weight merger"),
        ({"reset_weights": ["scorers"]}, "reset_weights: neither the model nor .* has 'scorers'"),
    ],
)
def test_a_part_that_is_not_named_must_fit(changes, message, weights_from):
    with pytest.raises(InputError, match=message):
        weights_from(**changes)


@pytest.mark.parametrize("reset", [["merger", "merger.scorer"], ["merger.scorer", "merger"]])
def test_names_may_overlap_in_any_order(reset, weights_from):
    assert not any(n.startswith("merger") for n in weights_from(**NO_MERGER, reset_weights=reset))
