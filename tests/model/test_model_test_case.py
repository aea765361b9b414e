"""AllenNLP's own checks of a model."""

import json

import pytest
from allennlp.common.testing import model_test_case

from tests.support import CONFIGS, TINY


@pytest.fixture
def case(encoder, monkeypatch):
    for name, value in {"ENCODER": encoder, "TRAIN": TINY, "DEV": TINY}.items():
        monkeypatch.setenv(f"COREF_{name}", str(value))
    case = model_test_case.ModelTestCase()
    case.setup_method()
    yield case
    case.teardown_method()


@pytest.mark.parametrize("name", ["c2f", "lingmess"])
def test_a_shipped_config_can_train_save_and_load(name, case):
    # The check leaves its batches on the CPU, though the trainer would take a GPU.
    overrides = {"trainer.num_epochs": 1, "trainer.cuda_device": -1, "data_loader.batch_size": 3}
    trained, loaded = case.ensure_model_can_train_save_and_load(
        CONFIGS / f"{name}.jsonnet", overrides=json.dumps(overrides)
    )
    assert trained is not loaded and type(trained) is type(loaded)
