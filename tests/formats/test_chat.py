"""Dialogues as chat messages and as pasted transcripts."""

import pytest

from coref_components import InputError
from coref_components.formats import jsonlines

MESSAGES = [
    {"role": "user", "content": "Hello"},
    {"role": "assistant", "content": None, "tool_calls": []},
    {"role": "user", "name": "Ilka", "content": [{"type": "image"}, {"text": "Look"}]},
]


@pytest.mark.parametrize("key", ["turns", "messages"])
def test_chat_messages_are_turns(key):
    document = jsonlines.to_document({key: MESSAGES}, "d")
    assert (document.text, document.speakers) == ("Hello\n\nLook", ("user", "Ilka"))


def test_a_transcript_keeps_its_text_and_its_labels_are_no_words():
    text = "Minutes\n[10:02] Dr. Varn: I agree:\nwe go\n\n**Speaker 2:** Speaker 2 too\nuser: ok"
    document = jsonlines.to_document({"turns": text}, "d")
    assert document.text == text
    assert document.sentences == [
        ["Minutes"],
        ["I", "agree", ":", "we", "go"],
        ["Speaker", "2", "too"],
        ["ok"],
    ]
    speakers = [document.speakers[start] for start in document.sentence_starts]
    assert speakers == ["", "Dr. Varn", "Speaker 2", "user"]
    assert document.char_span((6, 8))[0] == text.rindex("Speaker")
    assert jsonlines.to_document(jsonlines.to_record(document), "d") == document


@pytest.mark.parametrize(
    ("turns", "message"),
    [
        ("We agreed on this: go.", "a transcript has lines that begin like"),
        ([{"role": "user"}], "turn 0 must be"),
        ([("A", "x"), {"role": "user", "content": 7}], "turn 1 must be"),
        (7, "must be a list or a transcript"),
    ],
)
def test_other_turns_are_refused(turns, message):
    with pytest.raises(InputError, match=message):
        jsonlines.to_document({"turns": turns}, "d")
