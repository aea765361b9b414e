"""Each archive in the package's folder is a model that every command takes by its name."""

import json
import shlex
import shutil

import pytest

import coref_components
from coref_components.common import paths
from tests.formats.test_probes import PROBES
from tests.support import TINY

TAKES_A_MODEL = [
    "coref-analyze {model} {data}",
    "coref-batch {model} {data} out",
    "coref-benchmark {model} --pieces 20 --training-pieces 0 --repeats 1",
    "coref-compare {data} {model} {data} --draws 10",
    "coref-fetch {model}",
    "coref-probe {model} gap {probes}",
    "coref-resolve --model {model} {data}",
    "evaluate {model} {data}",
    "predict {model} {data}",
]


@pytest.fixture(autouse=True)
def _ships_two_models(archive, tmp_path, monkeypatch):
    (tmp_path / "shipped").mkdir()
    for name in ("quick", "default"):
        shutil.copy(archive, tmp_path / "shipped" / f"{name}.tar.gz")
    monkeypatch.setattr(paths, "SHIPPED_MODELS", tmp_path / "shipped")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("line", TAKES_A_MODEL)
def test_a_command_takes_a_name_and_lists_them_for_an_unknown_one(line, allennlp):
    def run(model):
        allennlp(*shlex.split(line.format(model=model, data=TINY, probes=PROBES)))

    with pytest.raises(SystemExit, match=r"quack.*a shipped model \(default, quick\)"):
        run("quack")
    run("quick")


def test_load_takes_a_name():
    record = json.loads(TINY.read_text().splitlines()[0])
    found = coref_components.load("quick").predict(record)
    assert found.to_json()["clusters"] == record["clusters"]
    with pytest.raises(coref_components.InputError, match=r"\(default, quick\)"):
        coref_components.load("quack")
