import gzip
import io
import json
import shutil
import socket
import sys
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.models.archival import load_archive

from coref_components import InputError, read_documents
from coref_components.archives.opening import load_predictor
from coref_components.storage import compact
from tests.support import FIXTURES, TINY, train


def predicts_the_fixture(archive):
    documents = list(read_documents(TINY))
    predictions = load_predictor(str(archive)).predict_documents(documents)
    return [p.clusters for p in predictions] == [d.clusters for d in documents]


@pytest.fixture
def unpacked(archive, tmp_path):
    with tarfile.open(archive) as tar:
        tar.extractall(tmp_path / "unpacked", filter="data")
    return tmp_path / "unpacked"


def test_an_archive_needs_neither_its_encoder_nor_a_network(encoder, tmp_path, monkeypatch):
    copy = shutil.copytree(encoder, tmp_path / "encoder")
    archive = train("cm.jsonnet", tmp_path / "run", str(copy))
    shutil.rmtree(copy)
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda *args: attempts.append(args))
    assert predicts_the_fixture(archive) and not attempts


@pytest.mark.parametrize("family", ["c2f", "s2e"])
def test_format_version_1_always_loads(family):
    """Never rebuild these. Each has a router, a refiner and a merger."""
    assert predicts_the_fixture(FIXTURES / f"format_1_{family}.tar.gz")


def test_format_version_2_always_loads():
    """Never rebuild it. Its weights are in 8 and 16 bits."""
    assert predicts_the_fixture(FIXTURES / "format_2_compact.tar.gz")


def test_compact_weights_come_back_within_half_a_step():
    torch.manual_seed(0)
    state = {
        "encoder.transformer.dense.weight": torch.randn(400, 300) * torch.rand(400, 1),
        "scorer.weight": torch.randn(400, 300),
        "scorer.huge": torch.tensor([1e6]),
        "scorer.count": torch.tensor([70_001]),
    }
    stored = compact.compact(state)
    kinds = [torch.int8, torch.float16, torch.float32, torch.int64]
    assert [stored[name].dtype for name in state] == kinds
    back = compact.expand(stored)
    rounded = state.pop("encoder.transformer.dense.weight")
    error = (back.pop("encoder.transformer.dense.weight") - rounded).abs()
    assert (error <= rounded.abs().amax(dim=1, keepdim=True) / 253).all()
    torch.testing.assert_close(back, state, rtol=1e-3, atol=1e-7)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda state: state.pop("scorer.ffnn.output.bias"),
            "missing weight scorer.ffnn.output.bias",
        ),
        (lambda state: state.update(stray=torch.zeros(1)), "unknown weight stray"),
        (
            lambda state: state.update({"scorer.ffnn.output.bias": torch.zeros(2)}),
            r"has the shape \[2\]",
        ),
        (lambda state: state.update(code=io.BytesIO), "other objects are refused"),
    ],
)
def test_wrong_weights_fail_by_name(change, message, unpacked):
    state = torch.load(unpacked / "weights.th")
    change(state)
    torch.save(state, unpacked / "weights.th")
    with pytest.raises(InputError, match=message):
        load_predictor(str(unpacked))


def test_a_later_format_is_refused(unpacked):
    (unpacked / "encoder" / "coref_components_format").write_text("3")
    with pytest.raises(InputError, match="format version is 3"):
        load_predictor(str(unpacked))


def test_the_config_is_read_as_plain_json(unpacked):
    config = json.loads((unpacked / "config.json").read_text())
    (unpacked / "config.json").write_text(json.dumps(config) + " + {note: importstr 'meta.json'}")
    with pytest.raises(ConfigurationError, match="plain JSON"):
        load_predictor(str(unpacked))


def test_members_cannot_leave_their_folder(tmp_path):
    with tarfile.open(tmp_path / "odd.tar.gz", "w:gz") as tar:
        tar.addfile(tarfile.TarInfo("../escaped"))
    with pytest.raises(ConfigurationError, match="outside the destination"):
        load_archive(tmp_path / "odd.tar.gz")


def test_a_cut_archive_is_named(archive, allennlp, tmp_path):
    (tmp_path / "cut.tar.gz").write_bytes(archive.read_bytes()[:5000])
    with pytest.raises(SystemExit, match="cut.tar.gz is not a usable model archive"):
        allennlp("predict", tmp_path / "cut.tar.gz", TINY)


def edit_config(folder, change):
    config = json.loads((folder / "config.json").read_text())
    change(config)
    (folder / "config.json").write_text(json.dumps(config))


@pytest.mark.parametrize("key", ["model", "dataset_reader"])
def test_the_config_cannot_call_what_it_likes(key, unpacked, tmp_path):
    call = {"type": "os.mkdir", "path": str(tmp_path / "made")}
    edit_config(unpacked, lambda config: config.update({key: call}))
    with pytest.raises(ConfigurationError, match="names os.mkdir"):
        load_archive(unpacked)
    assert not (tmp_path / "made").exists()


def test_the_config_cannot_import_but_may_name_an_imported_part(unpacked):
    edit_config(unpacked, lambda config: config["model"].update(refiner="this.Refiner"))
    with pytest.raises(ConfigurationError, match="--include-package"):
        load_predictor(str(unpacked))
    assert "this" not in sys.modules
    path = "coref_components.modules.mergers.sequential.SequentialMerger"
    edit_config(unpacked, lambda config: config["model"].update(refiner=None))
    edit_config(unpacked, lambda config: config["model"]["merger"].update(type=path))
    assert predicts_the_fixture(unpacked)


def test_another_kind_of_model_is_refused_before_it_is_built(unpacked):
    edit_config(unpacked, lambda config: config.update(model={"type": "basic_classifier"}))
    with pytest.raises(InputError, match="'basic_classifier', which is no CorefModel"):
        load_predictor(str(unpacked))


def test_the_config_cannot_choose_where_to_write(unpacked, tmp_path):
    elsewhere = {"serialization_dir": str(tmp_path / "elsewhere")}
    edit_config(unpacked, lambda config: config["model"]["encoder"].update(elsewhere))
    with pytest.raises(ConfigurationError, match="may not set serialization_dir"):
        load_predictor(str(unpacked))
    assert not (tmp_path / "elsewhere").exists()


def test_the_tokenizer_comes_only_from_the_archive(unpacked):
    shutil.rmtree(unpacked / "tokenizer")
    with pytest.raises(InputError, match="no tokenizer folder"):
        load_predictor(str(unpacked))


def test_a_huge_member_is_refused_before_it_is_read(tmp_path):
    member = tarfile.TarInfo("weights.th")
    member.size = 1 << 40
    (tmp_path / "huge.tar.gz").write_bytes(gzip.compress(member.tobuf()))
    for load in (load_archive, load_predictor):
        with pytest.raises((ConfigurationError, InputError), match="unpacks to more than 32 GiB"):
            load(str(tmp_path / "huge.tar.gz"))


def test_loading_from_two_threads_leaves_random_initialisation_alone(archive):
    functions = dict(vars(torch.nn.init))
    with ThreadPoolExecutor(2) as pool:
        loads = [pool.submit(load_predictor, str(archive)) for _ in range(4)]
        while not all(load.done() for load in loads):
            # Another thread's new layers get their random weights meanwhile, too.
            weight = torch.nn.Parameter(torch.zeros(8))
            assert torch.nn.init.normal_(weight).any()
            time.sleep(0.01)
    assert dict(vars(torch.nn.init)) == functions
    first, *others = (load.result().model.state_dict() for load in loads)
    for other in others:
        torch.testing.assert_close(other, first, rtol=0, atol=0)
