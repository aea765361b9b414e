"""`Result.resolve`, entity names and types, on results that are made by hand."""

import json
import pickle
from dataclasses import replace

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from coref_components import InputError, Mention, Result, spacy_pipe
from coref_components.formats import jsonlines
from coref_components.text.rewrite import entity_names
from tests.support import marked


def result(example, *, dialogue=False, beliefs=(), types=None, tags=None):
    """`beliefs` are for the mentions in order, and `types` and `tags` are by their text."""
    text, spans = marked(example)
    document = jsonlines.to_document({"turns" if dialogue else "text": text}, "d")
    starts, ends = ({pair[side]: i for i, pair in enumerate(document.offsets)} for side in (0, 1))
    words = {(a, b): (starts[a], ends[b]) for own in spans for a, b in own}
    belief = dict(zip(sorted(words), beliefs, strict=False))
    typed = {own: (types or {}).get(text[a:b]) for (a, b), own in words.items()}
    document = replace(
        document,
        clusters=[[words[span] for span in own] for own in spans],
        attributes={"entity_type": typed},
        columns=tags and {"xpos": [tags.get(word) for word in document.words]},
    )
    clusters = [
        [Mention(text[a:b], a, b, entity, belief.get((a, b))) for a, b in own]
        for entity, own in enumerate(spans)
    ]
    return Result(text, clusters, document)


STORY = result(
    "[Orla Finn]1 has [the mill]2. [She]1 runs [it]2, and [she]1 likes [it]2. "
    "[Finn]1 says [she]1 won.",
    beliefs=[None, None, 0.9, 0.4, 0.8, 0.7, 0.9, 0.6],
)


def test_a_range_is_resolved_on_its_own():
    start, last = STORY.text.index("She"), STORY.text.rindex("Finn")
    chunk = STORY.resolve(start, last - 1)
    assert chunk.text == "Orla Finn runs the mill, and Orla Finn likes the mill."
    once = STORY.resolve(start, last - 1, once=True)
    assert str(once) == "Orla Finn runs the mill, and she likes it."
    assert STORY.resolve(last, once=True).text == "Finn says she won."
    assert STORY.resolve(last, once=True, pronouns_only=False).text == "Orla Finn says she won."
    assert STORY.resolve(start + 1, start + 8).text == "he runs"


def test_replacements_carry_entity_and_probability():
    found = [(own.old, own.entity, own.probability) for own in STORY.replacements]
    assert found[:2] == [("She", 0, 0.9), ("it", 1, 0.4)]
    sure = STORY.resolve(min_probability=0.8).replacements
    assert [(own.old, own.probability) for own in sure] == [("She", 0.9), ("she", 0.8)]


def test_a_pronoun_before_its_name_has_that_name_s_probability():
    early = result("When [she]1 won, [Orla]1 sang.", beliefs=[None, 0.3])
    assert early.replacements[0].probability == 0.3
    assert early.resolve(min_probability=0.5).text == early.text


def test_offsets_map_both_ways():
    chunk = STORY.resolve(24, 36)
    assert (STORY.text[24:36], chunk.text) == ("She runs it,", "Orla Finn runs the mill,")
    pairs = {(24, 27): (0, 9), (28, 32): (10, 14), (28, 36): (10, 24), (33, 33): (15, 15)}
    for source, resolved in pairs.items():
        assert (chunk.from_source(*source), chunk.to_source(*resolved)) == (resolved, source)
    assert (chunk.to_source(5, 12), chunk.from_source(25, 26)) == ((24, 30), (0, 9))


@given(st.lists(st.integers(0, len(STORY.text)), min_size=4, max_size=4).map(sorted))
def test_a_range_comes_back_at_least_as_wide(places):
    first, start, end, last = places
    chunk = STORY.resolve(first, last)
    there = chunk.from_source(start, end)
    back = chunk.to_source(*there)
    assert first <= back[0] <= start <= end <= back[1] <= last
    assert chunk.text[slice(*there)] == STORY.resolve(*back).text


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: STORY.resolve(5, 2), "runs backwards"),
        (lambda: STORY.resolve(-3), "outside"),
        (lambda: STORY.resolve(10).from_source(2, 12), "outside the characters from 10"),
        (lambda: STORY.resolve(min_probability=80), "from 0 to 1"),
        (lambda: STORY.resolve(speakers=True), "speakers are known"),
    ],
)
def test_faults_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("example", "resolved"),
    [
        (
            "Bram: I think I've got your scarf.\nIlka: Are you sure? Thank you, it is mine.",
            "Bram: Bram thinks Bram has got Ilka's scarf.\n"
            "Ilka: Is Bram sure? Thank you, it is Ilka's.",
        ),
        (
            'user: Can you help me?\nassistant: I hurt myself. She said, "I won."',
            'user: Can the assistant help the user?\nassistant: I hurt myself. She said, "I won."',
        ),
        (
            "Bram: [I]1 won.\nIlka: I saw [you]1.\nOrla: Did you?",
            "Bram: Bram won.\nIlka: Ilka saw Bram.\nOrla: Did you?",
        ),
        ("Bram: We read of World War I in a mine.", "Bram: We read of World War I in a mine."),
    ],
)
def test_i_and_you_become_the_speakers_names(example, resolved):
    dialogue = result(example, dialogue=True)
    assert dialogue.resolve(speakers=True).text == resolved
    assert dialogue.resolved_text == dialogue.text


def test_one_speaker_s_my_is_the_other_s_your():
    example = "Bram: [My sister]1 rang.\nIlka: Is [she]1 well?\nBram: [She]1 is."
    dialogue = result(example, dialogue=True)
    assert [own.new for own in dialogue.replacements] == ["your sister", "My sister"]
    assert dialogue.entity_names == ["Bram's sister"]


@pytest.mark.parametrize(
    ("example", "names"),
    [
        ("[Finn]1 won. [Mayor Orla Finn]1 sang.", ["Orla Finn"]),
        ("[Dr Varn]1 met [[his]1 sister]2, and [she]2 sang.", ["Dr Varn", "Dr Varn's sister"]),
        ("[His sister]1 came. We like [his sister, Ilka Varn]1.", ["Ilka Varn"]),
        ("[A tall man from the east side who was wanted by the police]1 ran.", ["a tall man"]),
        ("[They]1 lost [their]1 way.", ["They"]),
    ],
)
def test_entity_names(example, names):
    assert result(example).entity_names == entity_names(*marked(example)) == names


def test_a_speaker_names_the_entity_of_their_i():
    assert result("Bram: [I]1 won.\nIlka: [You]1 did.", dialogue=True).entity_names == ["Bram"]


TYPED = result(
    "[Orla]1 has [a kettle]2. [She]2 is old. I saw [her]1 duck.",
    types={"Orla": "person", "a kettle": "object", "She": "person"},
    tags={"her": "PRP"},
)


def test_the_document_s_types_and_tags_are_used():
    assert (TYPED.entity_types, STORY.entity_types) == (["person", "object"], [None, None])
    assert TYPED.resolved_text == "Orla has a kettle. She is old. I saw Orla duck."


def test_the_viewer_lists_names_and_types():
    assert '<span class="name">a kettle</span><small>object</small>' in TYPED.to_html()


def test_json_and_pickles_keep_all_this():
    record = json.loads(json.dumps(TYPED.to_json()))
    assert record["entity_names"] == ["Orla", "a kettle"]
    assert record["entity_types"] == ["person", "object"]
    assert record["replacements"] == [
        {"start": 37, "end": 40, "old": "her", "new": "Orla", "entity": 0, "probability": None}
    ]
    assert b"ClusteredText" not in (stored := pickle.dumps(TYPED))
    assert pickle.loads(stored).to_json() == TYPED.to_json()


def test_a_spacy_doc_keeps_names_types_and_the_same_resolved_text():
    nlp = spacy.blank("en")
    doc = nlp(TYPED.text)
    spacy_pipe._annotate(doc, list(doc), TYPED)
    stored = DocBin(docs=[doc], store_user_data=True).to_bytes()
    (back,) = DocBin(store_user_data=True).from_bytes(stored).get_docs(nlp.vocab)
    assert back.spans["coref_clusters_2"].attrs == {"name": "a kettle", "type": "object"}
    assert spacy_pipe.resolved_text_of(back) == TYPED.resolved_text
