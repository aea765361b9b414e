"""Joins linked mentions into clusters, and counts what an export needed changed on the way."""

import logging
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from coref_components.common.errors import InputError, printable
from coref_components.document import Document, Span, merge_overlapping

logger = logging.getLogger(__name__)

_IDENTITY = re.compile(
    r"co.?ref|(?<![a-z])(ident|same|equiv|alias|anaph|cataph|antecedent|refer)|^ana$|^cata$",
    re.IGNORECASE,
)
_NOT_IDENTITY = re.compile(r"bridg|split|(?<![a-z])(part|no[nt]?)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Link:
    """A relation between the mentions with the ids `ends`. `label` is None if it has none."""

    ends: tuple[Hashable, ...]
    label: str | None = None


def means_identity(label: str | None) -> bool:
    """Whether a link with this label says that its ends are one entity."""
    return not label or (bool(_IDENTITY.search(label)) and not denies_identity(label))


def denies_identity(label: str) -> bool:
    """Whether the label names a relation that only looks like coreference, such as bridging."""
    return bool(_NOT_IDENTITY.search(label))


class Export:
    """One file that is being read. `finish` tells what was changed or left out in all of it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._notes: Counter[str] = Counter()
        self._other_labels: Counter[str] = Counter()
        self._mentions = self._links = 0

    def note(self, message: str) -> None:
        """Counts one case of `message`, in which `{}` stands for the count."""
        self._notes[message] += 1

    def annotate(
        self,
        document: Document,
        spans: Mapping[Hashable, Span],
        types: Mapping[Hashable, str | None],
        links: Iterable[Link],
    ) -> Document:
        """`document` with clusters and entity types. A mention with no link is a singleton.

        Args:
            document: The words.
            spans: Each mention's words, by the id that the tool gave it.
            types: Each mention's label, by the same id.
            links: All relations, also those that are not coreference.
        """
        groups: list[tuple[Span, ...]] = [(span,) for span in spans.values()]
        self._mentions += len(spans)
        for link in links:
            if not means_identity(link.label):
                self._other_labels[str(link.label)] += 1
            elif missing := [end for end in link.ends if end not in spans]:
                raise InputError(f"a link leads to {missing[0]}, which is no marked span")
            else:
                self._links += 1
                groups.append(tuple(spans[end] for end in link.ends))
        typed = {spans[id]: label for id, label in types.items() if label and id in spans}
        attributes = {"entity_type": typed} if typed else None
        return replace(document, clusters=tuple(merge_overlapping(groups)), attributes=attributes)

    def finish(self) -> None:
        """Warns of each kind of change, and refuses a file none of whose links is understood."""
        labels = ", ".join(map(repr, sorted(self._other_labels)))
        if labels and not self._links and not all(map(denies_identity, self._other_labels)):
            raise InputError(
                f"{self._path}: its links are labelled {labels:.200}, and none of these is known "
                "to mean coreference; label such links 'coref'"
            )
        notes = [message.format(count) for message, count in self._notes.items()]
        if labels:
            count = self._other_labels.total()
            notes.append(f"left out {count} link(s) that are not coreference: {labels:.200}")
        elif self._mentions > 1 and not self._links:
            notes.append(f"none of its {self._mentions} marked spans is linked to another")
        for note in notes:
            logger.warning("%s: %s", self._path, printable(note))
