"""A dialogue, a turn at a time."""

import pickle

import pytest

from coref_components import InputError, Resolver, load
from coref_components.model import entity_store
from coref_components.model.dialogue_entities import DialogueEntities, Member, Said
from coref_components.testing.tiny import tiny_config
from tests.support import FIXTURES, build, random_document

TURNS = [
    (f"S{number % 3}", " ".join(words))
    for number, words in enumerate(random_document(7, 150).sentences)
]
LABELS = {
    "xpos": {"type": "word", "labels": ["NN", "PRP"]},
    "entity_type": {"type": "mention", "labels": ["person", "object"]},
}


def resolver(encoder, seed=0, max_length=24, **keys):
    config = tiny_config(encoder, classifiers=LABELS, **keys)
    config["dataset_reader"]["segmenter"]["max_length"] = max_length
    predictor = build(config, seed)
    predictor.model.double()
    return Resolver(predictor, "en")


def streamed(stream, turns):
    return [stream.add(text, speaker) for speaker, text in turns]


@pytest.mark.parametrize("seed", range(3))
def test_within_its_context_a_new_turn_links_as_in_the_whole_dialogue(encoder, seed):
    model, turns = resolver(encoder, seed, max_length=256), TURNS[2:6]
    stream, whole = model.stream(threshold=0.01), model.predict(turns=turns, threshold=0.01)
    *_, last = streamed(stream, turns)
    offset = len(whole.text) - len(last.text)
    expected = {
        (m.start - offset, m.end - offset): m.probability
        for cluster in whole.clusters
        for m in cluster
        if m.start >= offset
    }
    assert expected and {(m.start, m.end): m.probability for m in last.mentions} == expected
    tags = len(stream.result().document.sentences[-1])
    assert stream.result().columns["xpos"][-tags:] == whole.columns["xpos"][-tags:]


@pytest.mark.parametrize("keys", [{}, {"merger": "sequential"}, {"max_window": 24}])
def test_a_saved_stream_goes_on_as_if_it_had_never_stopped(encoder, keys):
    model = resolver(encoder, **keys)
    turns = [*TURNS[:9], ("S1", " ".join(text for _, text in TURNS)), *TURNS[9:]]
    unbroken, state = model.stream(threshold=0.01), model.stream().save()
    for speaker, text in turns:
        resumed = model.stream(threshold=0.01, state=state)
        assert resumed.add(text, speaker) == unbroken.add(text, speaker)
        state = resumed.save()
    assert resumed.entities == unbroken.entities and resumed.result() == unbroken.result()
    # Some entity reaches from the first turns to the last, which only the store allows.
    reach = max(own[-1].start - own[0].start for own in unbroken.result().clusters)
    assert reach > len(unbroken.result().text) / 2


def test_a_stream_may_go_on_with_more_context_than_it_was_saved_with(encoder):
    model = resolver(encoder, max_length=256)
    stream = model.stream(context_turns=0, threshold=0.01)
    streamed(stream, TURNS[:6])
    resumed = model.stream(threshold=0.01, state=stream.save())
    streamed(resumed, TURNS[6:])
    stored = [member.said for member in resumed._dialogue.stored.values()]
    assert stored == sorted(set(stored))


def test_the_state_holds_no_model_and_a_bounded_store(encoder, monkeypatch):
    for name in ("_LATEST", "_UNLINKED", "_RECENT_ENTITIES", "_LARGEST_ENTITIES"):
        monkeypatch.setattr(entity_store, name, 2)
    stream = resolver(encoder).stream()
    streamed(stream, TURNS * 3)
    assert len(stream._dialogue.store) <= 2 + 2 + 4 * 5
    assert b"encoder" not in stream.save()
    assert pickle.loads(pickle.dumps(stream._dialogue)).turns == stream._dialogue.turns


def test_a_state_that_does_not_fit_says_why(encoder):
    state = resolver(encoder).stream().save()
    with pytest.raises(InputError, match="saved with another model"):
        resolver(encoder, seed=1).stream(state=state)
    for broken in (state[:-9], b"", "text"):
        with pytest.raises(InputError, match="not the whole bytes"):
            resolver(encoder).stream(state=broken)


def test_a_state_of_format_version_1_always_opens():
    state = (FIXTURES / "format_1_stream.safetensors").read_bytes()
    stream = load(FIXTURES / "format_1_c2f.tar.gz").stream(state=state)
    assert stream.result().text.startswith("Orla mended the kettle.")
    assert stream.entities and len(stream._dialogue.store)
    assert stream.add("She left.", "Ben").text == "She left."


def test_a_chat_message_is_a_turn_of_its_role(encoder):
    turn = resolver(encoder).stream().add({"role": "user", "content": "Orla fed her goat."})
    assert (turn.speaker, turn.text) == ("user", "Orla fed her goat.")


def test_a_later_reading_adds_to_entities_but_never_merges_them():
    orla, she, ilka, her, doctor_ilka, the_vet = (
        Member(Said(*said))
        for said in [(0, 0, 0), (1, 0, 0), (2, 3, 3), (3, 0, 0), (2, 2, 3), (2, 0, 1)]
    )
    entities = DialogueEntities()
    for link in [(she, orla), (her, ilka), (her, she), (her, doctor_ilka), (her, the_vet)]:
        entities.link(*link)
    assert entities.members == [[orla, she], [the_vet, ilka, her]]
