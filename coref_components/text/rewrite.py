"""Rewrites a text so that pronouns give way to what they refer to."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from coref_components.common.errors import InputError
from coref_components.document import Span, as_span
from coref_components.text import grammar
from coref_components.text.lexicon import PERSONAL_PRONOUNS

_POSSESSIVE = frozenset(["his", "hers", "its", "their", "theirs"])
_REPLACED = _POSSESSIVE | {"he", "him", "she", "her", "it", "they", "them"}
_PLURAL = frozenset(["they", "them", "their", "theirs", "themselves"])
# None of these can stand for an entity.
_PRONOUNS = PERSONAL_PRONOUNS | {
    *("this", "that", "these", "those", "who", "whom", "whose", "which", "there", "here"),
    *("one", "themself", "thou", "thee", "thy", "thine", "'em", "'s", "ya", "y'all"),
}
_NAME_LINKS = frozenset(
    ["of", "the", "de", "del", "da", "di", "du", "la", "le", "van", "von", "bin"]
)
_CLITIC = re.compile(r" ?['’](s|re|ve|d|ll)\b", re.IGNORECASE)
_POSSESSIVE_ENDING = re.compile(r"\s?['’][sS]$|(?<=[sS])\s?['’]$")
_APPOSITION = re.compile(r"\s?(?:, (?:an?|the|who|whom|whose|which|his|her|their|my|\d+)\b| \()")
_MAX_NESTING = 8


@dataclass(frozen=True)
class Replacement:
    """One change to a text.

    Args:
        start: The first character that is replaced.
        end: The character after the last.
        old: What stood there: `text[start:end]`.
        new: What takes its place.
    """

    start: int
    end: int
    old: str
    new: str


class _Mention(NamedTuple):
    start: int
    end: int
    cluster: int
    pronoun: str | None


def resolve_text(
    text: str,
    char_clusters: Iterable[Iterable[Sequence[int]]],
    *,
    pronouns_only: bool = True,
    tags: Mapping[int, str] | None = None,
) -> str:
    """`text`, with each pronoun replaced by the name or phrase that stands for its cluster.

    Args:
        text: The text that the spans count in.
        char_clusters: For each entity, its mentions as half-open character spans.
        pronouns_only: False replaces noun phrases too.
        tags: Penn Treebank tags, by the offset at which their word starts. They settle what is
            otherwise guessed, such as whether "her" is possessive.
    """
    found = find_replacements(text, char_clusters, pronouns_only=pronouns_only, tags=tags)
    return apply_replacements(text, found)


def find_replacements(
    text: str,
    char_clusters: Iterable[Iterable[Sequence[int]]],
    *,
    pronouns_only: bool = True,
    tags: Mapping[int, str] | None = None,
) -> list[Replacement]:
    """The changes that `resolve_text` makes, in order and never overlapping.

    Args:
        text: The text that the spans count in.
        char_clusters: For each entity, its mentions as half-open character spans.
        pronouns_only: False replaces noun phrases too.
        tags: Penn Treebank tags, by the offset at which their word starts.
    """
    rewriter = _Rewriter(text, char_clusters, tags or {})
    return rewriter.replacements(0, len(text), (), pronouns_only)


def apply_replacements(
    text: str, replacements: Iterable[Replacement], start: int = 0, end: int | None = None
) -> str:
    """`text[start:end]`, with the `replacements` made. They lie in that range, in order."""
    parts = []
    for replacement in replacements:
        parts += [text[start : replacement.start], replacement.new]
        start = replacement.end
    return "".join([*parts, text[start:end]])


def entity_names(text: str, char_clusters: Iterable[Iterable[Sequence[int]]]) -> list[str]:
    """Each cluster's representative, or else its first mention."""
    return _Rewriter(text, char_clusters, {}).names()


class _Rewriter:
    def __init__(
        self, text: str, clusters: Iterable[Iterable[Sequence[int]]], tags: Mapping[int, str]
    ) -> None:
        self._text, self._tags = text, tags
        self._vocabulary = set(grammar.words_in(text))
        self._clusters = [
            sorted((self._mention(span, number) for span in cluster), key=_outermost_first)
            for number, cluster in enumerate(clusters)
        ]
        self._mentions = sorted((m for own in self._clusters for m in own), key=_outermost_first)
        self._starts = [mention.start for mention in self._mentions]
        self._pronouns = [{mention.pronoun for mention in own} for own in self._clusters]
        self._representatives = list(map(self._representative, range(len(self._clusters))))
        self._phrases: dict[int, str] = {}

    def replacements(
        self, start: int, end: int, within: tuple[int, ...], pronouns_only: bool = True
    ) -> list[Replacement]:
        """The changes inside a range. `within` are the clusters that it helps to represent."""
        found: list[Replacement] = []
        inside = slice(bisect_left(self._starts, start), bisect_left(self._starts, end))
        for mention in self._mentions[inside]:
            source = self._representatives[mention.cluster]
            free = mention.end <= end and (not found or found[-1].end <= mention.start)
            if not free or source is None or mention.cluster in within:
                continue
            if mention.start < source[1] and source[0] < mention.end:
                continue
            wanted = mention.pronoun is None and not pronouns_only and not self._is_verb(mention)
            if wanted or mention.pronoun in _REPLACED:
                phrase = self._phrase(mention.cluster, source, within)
                replacement = self._replace(mention, phrase, may_capitalise=not within)
                if replacement.old != replacement.new and replacement.end <= end:
                    found.append(replacement)
        return found

    def names(self) -> list[str]:
        """What `entity_names` returns."""
        firsts = [cluster[0][:2] if cluster else (0, 0) for cluster in self._clusters]
        spans = (own or first for own, first in zip(self._representatives, firsts, strict=True))
        return [" ".join(self._text[start:end].split()) for start, end in spans]

    def _mention(self, span: Sequence[int], cluster: int) -> _Mention:
        start, end = as_span(span)
        if not 0 <= start < end <= len(self._text):
            raise InputError(
                f"the span [{start}, {end}] is empty or lies outside the text's {len(self._text)} "
                "characters (ends are exclusive)"
            )
        own = self._text[start:end]
        if own.strip():
            start, end = start + len(own) - len(own.lstrip()), start + len(own.rstrip())
        word = _CLITIC.sub("", own.strip()) or own
        is_pronoun = word.lower() in _PRONOUNS and (
            word not in ("IT", "US") or self._text.isupper()
        )
        if is_pronoun and own.strip().startswith(word):
            return _Mention(start, start + len(word), cluster, word.lower())
        return _Mention(start, end, cluster, None)

    def _representative(self, cluster: int) -> Span | None:
        mentions = self._clusters[cluster]
        phrases = [self._core(m) for m in mentions if m.pronoun is None and not self._is_verb(m)]
        phrases = [(a, b) for a, b in phrases if any(map(str.isalnum, self._text[a:b]))]
        names = (span for span in phrases if self._is_name(*span, cluster))
        return next(names, phrases[0] if phrases else None)

    def _core(self, mention: _Mention) -> Span:
        """Without a possessive ending or an apposition."""
        own = self._text[mention.start : mention.end]
        apposition = _APPOSITION.search(own)
        own = own[: apposition.start()] if apposition and apposition.start() else own
        return mention.start, mention.start + len(_POSSESSIVE_ENDING.sub("", own.rstrip(" ,")))

    def _is_verb(self, mention: _Mention) -> bool:
        word = self._text[mention.start : mention.end]
        if not word.isalpha():
            return False
        if mention.start in self._tags:
            return self._tags[mention.start].startswith("VB")
        before = grammar.word_before(self._text, mention.start)
        return word.islower() and (grammar.is_participle(word) or before in grammar.BEFORE_VERBS)

    def _is_name(self, start: int, end: int, cluster: int) -> bool:
        words = [word for word in grammar.words_in(self._text[start:end]) if word[0].isalpha()]
        if not words or not all(not word.islower() or word in _NAME_LINKS for word in words):
            return False
        if len(words) > 1:
            return not words[-1].islower() and words[0].lower() not in grammar.DETERMINERS - {"the"}
        return not words[0].islower() and not self._has_positional_capital(start, end, cluster)

    def _has_positional_capital(self, start: int, end: int, cluster: int) -> bool:
        """Whether the first word would be in lower case elsewhere. In doubt it is a name."""
        first, *rest = grammar.words_in(self._text[start:end])
        if first != first.capitalize() or not grammar.starts_sentence(self._text, start):
            return False
        if start in self._tags:
            return not self._tags[start].startswith("NNP") and first != "I"
        if first.lower() in grammar.COMMON_WORDS:
            return True
        pronouns = self._pronouns[cluster]
        if rest:
            return rest[0].islower() and rest[0] != "and" and first.lower() in self._vocabulary
        if pronouns & {"he", "him", "his", "she", "her"}:
            return False
        return first.lower() in self._vocabulary or bool(
            pronouns & _PLURAL and grammar.is_plural(first)
        )

    def _phrase(self, cluster: int, source: Span, within: tuple[int, ...]) -> str:
        """The representative as it would stand inside a sentence, its own pronouns resolved."""
        if cluster not in self._phrases:
            start, end = source
            inner = (
                [] if len(within) > _MAX_NESTING else self.replacements(*source, (*within, cluster))
            )
            phrase = " ".join(apply_replacements(self._text, inner, start, end).split())
            kept_first = not inner or inner[0].start > start
            if kept_first and self._has_positional_capital(start, end, cluster):
                phrase = phrase[0].lower() + phrase[1:]
            self._phrases[cluster] = phrase
        return self._phrases[cluster]

    def _replace(self, mention: _Mention, phrase: str, may_capitalise: bool) -> Replacement:
        text, (start, end, _, pronoun) = self._text, mention
        plural = pronoun in _PLURAL and grammar.is_plural(phrase)
        if self._is_possessive(mention):
            plural = plural or (pronoun is None and text[end - 1] in "'’")
            phrase += "'" if plural and phrase.endswith("s") else "'s"
        elif pronoun and (clitic := _CLITIC.match(text, end)):
            following = grammar.words_after(text, clitic.end())
            if verb := grammar.spell_out(clitic[1].lower(), following, plural):
                phrase, end = f"{phrase} {verb}", clitic.end()
        first = phrase.split()[0]
        opens = may_capitalise and text[start].isupper() and grammar.starts_sentence(text, start)
        if opens and first.islower():
            phrase = phrase[0].upper() + phrase[1:]
        return Replacement(start, end, text[start:end], phrase)

    def _is_possessive(self, mention: _Mention) -> bool:
        start, end, _, pronoun = mention
        if pronoun is None:
            return bool(_POSSESSIVE_ENDING.search(self._text[start:end]))
        if pronoun != "her":
            return pronoun in _POSSESSIVE
        if self._tags.get(start) in ("PRP", "PRP$"):
            return self._tags[start] == "PRP$"
        return grammar.her_is_possessive(self._text, start, end)


def _outermost_first(mention: _Mention) -> tuple[int, int]:
    return mention.start, -mention.end
