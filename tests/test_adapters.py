import shutil

import pytest
import torch

from coref_components import InputError, pretrained
from coref_components.archives import load_predictor
from coref_components.configs import read_config
from tests.support import CONFIGS, TINY, batch_of, build, random_document, train
from tests.test_archives import predicts_the_fixture

ONE_LAYER = {"model.encoder.frozen_layers": 0}


@pytest.fixture(scope="module")
def run(encoder, tmp_path_factory):
    return train(
        "default.jsonnet", tmp_path_factory.mktemp("runs") / "a", encoder, ONE_LAYER
    ).parent


def test_only_adapters_are_stored_and_merging_them_changes_nothing(run, encoder):
    state = torch.load(run / "best.th")
    stored = [name for name in state if name.startswith("encoder.transformer.")]
    assert len(stored) == 12 and all(".lora_" in name for name in stored)
    assert predicts_the_fixture(run / "model.tar.gz")

    config = read_config(str(CONFIGS / "default.jsonnet"), ONE_LAYER, COREF_ENCODER=encoder)
    with_peft, merged = build(config.as_dict(quiet=True)), load_predictor(str(run))
    own = {name: weight for name, weight in state.items() if name.startswith("encoder.")}
    missing = with_peft.model.load_state_dict(own, strict=False).missing_keys
    assert not any(name.startswith("encoder.") for name in missing)
    batch = batch_of(merged, [random_document(0)])
    vectors = [side.model.eval().encoder(batch, 30).vectors for side in (with_peft, merged)]
    torch.testing.assert_close(*vectors, atol=1e-4, rtol=1e-4)


def test_a_missing_adapter_is_named(run, tmp_path):
    copy, state = shutil.copytree(run, tmp_path / "copy"), torch.load(run / "best.th")
    torch.save({k: v for k, v in state.items() if "query.lora" not in k}, copy / "best.th")
    with pytest.raises(InputError, match="missing weight .*query.lora_A"):
        load_predictor(str(copy))


def test_finetuning_goes_on_with_the_adapters(run, allennlp, tmp_path, monkeypatch):
    monkeypatch.setenv("COREF_ARCHIVE", str(run / "model.tar.gz"))
    monkeypatch.setenv("COREF_TRAIN", str(TINY))
    allennlp("train", CONFIGS / "finetune.jsonnet", "-s", tmp_path / "run")
    before, after = torch.load(run / "best.th"), torch.load(tmp_path / "run" / "best.th")
    assert before.keys() == after.keys()
    assert all(not before[name].equal(after[name]) for name in before if ".lora_" in name)
    assert predicts_the_fixture(tmp_path / "run" / "model.tar.gz")


def test_a_pinned_encoder_s_download_is_announced_once(caplog):
    class Loader:
        def from_pretrained(name, local_files_only=False, **options):
            if local_files_only:
                raise OSError("not in the cache")
            return options["revision"]

    assert [pretrained.load(Loader, "a/b", "encoder", revision="c") for _ in "ab"] == ["c", "c"]
    assert caplog.text.count("Downloading the encoder a/b") == 1
