"""Greedy decoding that refuses links which English rules out."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from torch import Tensor

from coref_components.modules.decoders.base import Decoder
from coref_components.structures import Mentions, Ranking
from coref_components.text.lexicon import FIRST_PERSON
from coref_components.text.mention_forms import is_owner


@dataclass
class _Cluster:
    members: set[int]
    speaker: int | None  # who calls it "I"
    rivals: set[int] = field(default_factory=set)  # mentions that can never join it

    def admits(self, other: "_Cluster") -> bool:
        one_voice = None in (self.speaker, other.speaker) or self.speaker == other.speaker
        return one_voice and self.rivals.isdisjoint(other.members)

    def absorb(self, other: "_Cluster") -> None:
        self.members |= other.members
        self.rivals |= other.rivals
        self.speaker = other.speaker if self.speaker is None else self.speaker


@Decoder.register("constrained")
class ConstrainedDecoder(Decoder):
    """Greedy, but some pairs are never one entity. Registered as `constrained`.

    Those are an owner and the thing owned, as in "his mule" and "the mayor of the town", and two
    speakers' "I". A link that would join such a pair, directly or through other mentions, gives way
    to the next best that scores above 0. The rules are English.
    """

    def forward(self, mentions: Mentions, ranking: Ranking) -> Tensor:
        """[K], the links. An owner links before the phrase around it, and so keeps its link."""
        choices = _choices(ranking)
        spans = mentions.spans.tolist()
        involved = sorted({*choices, *(choice for own in choices.values() for choice in own)})
        speakers = mentions.speaker.tolist()
        clusters = {}
        for mention in involved:
            says_i = " ".join(mentions.words[mention]).lower() in FIRST_PERSON
            clusters[mention] = _Cluster({mention}, speakers[mention] if says_i else None)
        for owner, owned in _ownerships(mentions, spans, involved):
            clusters[owner].rivals.add(owned)
            clusters[owned].rivals.add(owner)

        links = list(range(len(mentions)))
        for mention in sorted(choices, key=lambda index: (spans[index][1], -spans[index][0])):
            for choice in choices[mention]:
                pair = clusters[mention], clusters[choice]
                smaller, larger = sorted(pair, key=lambda cluster: len(cluster.members))
                if larger.admits(smaller):
                    links[mention] = choice
                    larger.absorb(smaller)
                    clusters.update(dict.fromkeys(smaller.members, larger))
                    break
        return mentions.spans.new_tensor(links)


def _choices(ranking: Ranking) -> dict[int, list[int]]:
    """For each mention that has any, its candidates that score above 0, the best first."""
    scores, slots = ranking.scores.sort(dim=1, descending=True, stable=True)
    antecedents, likely = ranking.pairs.antecedents.gather(1, slots), scores > 0
    choices = defaultdict(list)
    for row, choice in zip(
        likely.nonzero()[:, 0].tolist(), antecedents[likely].tolist(), strict=True
    ):
        choices[row].append(choice)
    return choices


def _ownerships(
    mentions: Mentions, spans: list[list[int]], among: list[int]
) -> Iterator[tuple[int, int]]:
    """Each (owner, thing owned) `among` the mentions, whose `spans` are sorted by their start."""
    still_open: list[int] = []
    for mention in among:
        start, end = spans[mention]
        still_open = [other for other in still_open if spans[other][1] >= start]
        for other in still_open:
            inner, outer = (mention, other) if end <= spans[other][1] else (other, mention)
            first, last = mentions.places[inner].span
            offset = mentions.places[outer].span[0]
            if first >= offset and is_owner(mentions.words[outer], first - offset, last - offset):
                yield inner, outer
        still_open.append(mention)
