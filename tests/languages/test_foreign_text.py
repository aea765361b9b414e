import pytest

from coref_components import Document, Resolver, read_documents
from coref_components.languages.en.english import is_plainly_not_english
from coref_components.testing.tiny import tiny_config
from tests.support import DATA, build, needs_shared, write_jsonl

GERMAN = (
    "Die Fähre legte am Abend ab, obwohl der Kapitän wusste, dass sie dem Sturm nicht standhielt, "
    "und so blieb er an Deck."
)


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        (GERMAN, True),
        (
            "La maestra dijo a sus alumnos que no volvería hasta que ellos terminaran la tarea "
            * 2,
            True,
        ),
        ("渡轮傍晚出发，尽管船长知道它经不起这场风暴。" * 5, True),
        (
            "ok so orla texted n said the ferry was late again lol, she wants us to wait for her "
            * 2,
            False,
        ),
        ("Guten Morgen", False),
    ],
)
def test_only_a_text_of_some_length_is_called_foreign(text, foreign):
    assert is_plainly_not_english(text.split()) == foreign


@needs_shared
def test_no_english_document_is():
    documents = read_documents(DATA / "ontogum" / "dev")
    assert not any(is_plainly_not_english(document.words) for document in documents)


@pytest.mark.parametrize("english_only", [True, False])
def test_an_english_model_warns_of_each_and_names_the_other_model(encoder, caplog, english_only):
    model = Resolver(build(tiny_config(encoder)), "en", english_only)
    model.predict(["She left.", GERMAN, GERMAN])
    model.predict(GERMAN)
    model.stream().add(GERMAN)
    named = [own.args[0] for own in caplog.records if 'the model "multilingual"' in own.message]
    assert named == ["document-2", "document-3", "document-1", "turn-1"] * english_only


def test_allennlp_predict_warns_too(allennlp, tmp_path, caplog):
    allennlp("predict", "fast", write_jsonl(tmp_path / "a.jsonl", [{"text": GERMAN}]))
    assert caplog.text.count("does not look like English") == 1


@pytest.fixture
def several(encoder):
    config = tiny_config(encoder)
    config["dataset_reader"]["languages"] = {"de": "story", "en": "news"}
    config["model"]["language"] = "xx"
    return build(config)


@pytest.mark.parametrize(
    ("language", "text", "rules", "warning"),
    [
        ("de", GERMAN, "xx", None),
        ("xx", GERMAN, "xx", None),
        ("en", "She left.", "en", None),
        ("en", GERMAN, "xx", "does not look like English; give its language"),
        ("it", "Lei parte.", "xx", "was trained on de, en, so it is less accurate in 'it'"),
    ],
)
def test_with_several_languages_only_english_text_meets_english_rules(
    language, text, rules, warning, several, caplog
):
    model = Resolver(several, language, english_only=True)
    assert model.predict(text).language == rules
    assert [warning in own.message for own in caplog.records] == [True] * bool(warning)
    (stream := model.stream()).add(text)
    assert stream.result().language == rules


def test_the_language_gives_a_genre_to_a_text_that_has_no_known_one(several):
    def genre_id(genre, language):
        instance = several.reader.text_to_instance(Document("d", ["a"], [0], genre=genre), language)
        return several.model.collate([instance]).genre.item()

    story, news, unknown = (genre_id(own, None) for own in ("story", "news", None))
    assert genre_id(None, "de") == genre_id("play", "de") == story != unknown
    assert genre_id("news", "de") == news and genre_id(None, "it") == unknown
    german, other = (Resolver(several, own).scores("Orla she it").ranking for own in ("de", "xx"))
    assert not german.scores.equal(other.scores)
