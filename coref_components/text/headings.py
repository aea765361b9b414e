"""Finds a heading that runs into its first sentence, as when a title and a text are joined."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

# With one word on either side, "Bora Bora" and "In Bora Bora" would be cut.
_FEWEST_WORDS = 2


def with_headings_apart(words: Sequence[str], starts: Sequence[int]) -> Iterator[int]:
    """The sentences' `starts`, and one more inside each "Captain Cook James Cook was".

    A model learns only from spans inside a sentence, so it takes the two names for one.
    """
    for start, end in pairwise([*starts, len(words)]):
        yield start
        names = list(takewhile(_is_of_a_name, words[start:end]))
        headings_last_words = names[_FEWEST_WORDS - 1 : -_FEWEST_WORDS]
        if headings_last_words and names[-1] != "-" and names[-1] in headings_last_words:
            yield start + names.index(names[-1], _FEWEST_WORDS - 1) + 1


def _is_of_a_name(word: str) -> bool:
    """Text in capitals throughout does not show its names."""
    is_initial = len(word) == 2 and word.endswith(".")
    return word == "-" or (word[:1].isupper() and (is_initial or not word.isupper()))
