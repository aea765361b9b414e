import pytest

import coref_components


@pytest.mark.hub
def test_it_follows_the_sense_where_both_people_fit():
    texts = [
        "The doctor thanked the cleaner because he had tidied the room.",
        "The doctor thanked the cleaner because he was grateful.",
    ]
    results = coref_components.load("large").predict(texts)
    meant = [[replacement.new for replacement in result.replacements] for result in results]
    assert meant == [["the cleaner"], ["the doctor"]]
