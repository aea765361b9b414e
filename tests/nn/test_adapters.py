import shutil
import socket

import pytest
import torch
from huggingface_hub import constants
from transformers import AutoModel

from coref_components import InputError
from coref_components.archives.configs import read_config
from coref_components.archives.opening import load_predictor
from coref_components.modules.encoders.transformer import TransformerEncoder
from coref_components.storage import pretrained
from tests.archives.test_archives import predicts_the_fixture
from tests.support import CONFIGS, TINY, batch_of, build, random_document, train

ONE_LAYER = {"model.encoder.frozen_layers": 0}
PIN = "c" * 40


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


@pytest.fixture
def snapshot(encoder, tmp_path, monkeypatch):
    """The encoder as the hub's cache holds `a/b` at PIN."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    pretrained._announce_download.cache_clear()
    return shutil.copytree(encoder, tmp_path / "models--a--b" / "snapshots" / PIN)


def test_a_cached_pinned_encoder_loads_without_the_network(snapshot, monkeypatch, caplog):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **_: pytest.fail(f"asked for {args}"))
    loaded = TransformerEncoder("a/b", revision=PIN, serialization_dir=str(snapshot / "run"))
    torch.testing.assert_close(loaded.state_dict(), TransformerEncoder(str(snapshot)).state_dict())
    assert "Downloading" not in caplog.text
    assert "snapshots" not in (snapshot / "run" / "encoder" / "config.json").read_text()


@pytest.mark.parametrize("missing", ["config.json", "model.safetensors"])
def test_a_pinned_encoder_s_download_is_announced_once(missing, snapshot, caplog):
    class Loader:
        def from_pretrained(name, **options):
            return options["revision"] if name == "a/b" else AutoModel.from_pretrained(name)

    (snapshot / missing).unlink()
    assert [pretrained.load(Loader, "a/b", "encoder", revision=PIN) for _ in "ab"] == [PIN, PIN]
    assert caplog.text.count("Downloading the encoder a/b") == 1
