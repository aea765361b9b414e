"""What the words of an English mention say about it, with no tags and no parse."""

from collections.abc import Sequence

from coref_components.text.lexicon import PERSONAL_PRONOUNS, POSSESSIVE_ENDINGS

FORMS = ("pronoun", "name", "definite", "possessed", "indefinite", "bare")

_DEFINITE = frozenset(["the", "this", "that", "these", "those"])
_POSSESSIVE = frozenset(["my", "your", "his", "her", "its", "our", "their"])
_INDEFINITE = frozenset(["a", "an", "some", "any", "another", "other", "no", "many", "several"])
# Each of these opens what follows the head: a prepositional phrase, a clause or an aside.
_AFTER_HEAD = frozenset(
    [
        *("of", "in", "on", "at", "for", "from", "with", "to", "by", "about", "between", "like"),
        *("who", "whom", "whose", "which", "that", "where", "when", ",", "(", "—", ":"),
    ]
)


def head_index(words: Sequence[str]) -> int:
    """The last word before anything that qualifies the phrase, and before a possessive ending."""
    stop = next((i for i in range(1, len(words)) if words[i].lower() in _AFTER_HEAD), len(words))
    if stop > 1 and words[stop - 1] in POSSESSIVE_ENDINGS:
        stop -= 1
    return max(stop - 1, 0)


def head_of(words: Sequence[str]) -> str:
    """The word at `head_index`, or "" for no words."""
    return words[head_index(words)] if words else ""


def form_of(words: Sequence[str]) -> str:
    """One of `FORMS`."""
    first = words[0].lower() if words else ""
    if len(words) == 1 and (first in PERSONAL_PRONOUNS or first in _DEFINITE):
        return "pronoun"
    if head_of(words)[:1].isupper():
        return "name"
    if first in _DEFINITE:
        return "definite"
    if first in _POSSESSIVE or any(word in POSSESSIVE_ENDINGS for word in words[:-1]):
        return "possessed"
    return "indefinite" if first in _INDEFINITE else "bare"
