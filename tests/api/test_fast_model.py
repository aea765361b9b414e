"""The model that is whole in the package."""

import socket

import pytest

import coref_components
from tests.support import CONFIGS, TINY, marked


@pytest.fixture(scope="module")
def fast():
    """It loads with no network, and nothing from the hub's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket.socket, "connect", lambda *args: pytest.fail("it used the network"))
        for function in ("try_to_load_from_cache", "hf_hub_download", "snapshot_download"):
            refuse = lambda *args, **options: pytest.fail("it looked on the hub")  # noqa: E731
            patch.setattr(f"transformers.utils.hub.{function}", refuse)
        return coref_components.load("fast")


@pytest.mark.parametrize(
    "example",
    [
        "[John]1 told [Mary]2 that [he]1 would help [her]2.",
        "[The dog]1 ran across the yard. [It]1 was hungry.",
        pytest.param(
            "[The cat]1 sat on the mat. [It]1 was tired.",
            marks=pytest.mark.xfail(reason="a limit that the card names", raises=AssertionError),
        ),
        "[sarah]1 said [she]1 lost [her]1 keys",
    ],
)
def test_everyday_sentences(example, fast):
    text, clusters = marked(example)
    assert fast.predict(text).char_clusters == clusters


def test_it_gives_tags_syntax_and_entity_types(fast):
    result = fast.predict("Sarah moved to Boston because she likes Boston.")
    assert " ".join(result.columns["xpos"]) == "NNP VBD IN NNP IN PRP VBZ NNP ."
    assert " ".join(result.columns["deprel"]) == "nsubj root case obl mark nsubj advcl obj punct"
    assert (result.entity_names, result.entity_types) == (["Sarah", "Boston"], ["person", "place"])


def test_a_stream_resolves_a_follow_up_question(fast):
    stream = fast.stream()
    stream.add({"role": "user", "content": "Who designed the library?"})
    stream.add({"role": "assistant", "content": "Sarah Finn designed it."})
    turn = stream.add({"role": "user", "content": "Where was she born?"})
    assert turn.resolved_text == "Where was Sarah Finn born?"


def test_it_warns_of_another_language(fast, caplog):
    fast.predict("Die Fähre legte am Abend ab, obwohl der Kapitän den Sturm kommen sah. " * 2)
    assert "does not look like English" in caplog.text


def test_it_can_be_fine_tuned_on_a_corpus_without_tags(allennlp, monkeypatch, tmp_path):
    monkeypatch.setenv("COREF_ARCHIVE", "fast")
    monkeypatch.setenv("COREF_TRAIN", str(TINY))
    config, one_epoch = CONFIGS / "finetune.jsonnet", '{"trainer.num_epochs": 1}'
    allennlp("train", config, "-s", tmp_path / "run", "-o", one_epoch)
    assert "xpos" in coref_components.load(tmp_path / "run").predict("She left.").columns
