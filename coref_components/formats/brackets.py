"""The bracket notation and the cell rules that CoNLL-2012 and CoNLL-U share."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Generic, TypeVar

from coref_components.common import limits
from coref_components.common.errors import InputError
from coref_components.document import Cluster, Document, Span

logger = logging.getLogger(__name__)

Opening = TypeVar("Opening")


class OpenBrackets(Generic[Opening]):
    """Pairs each closing bracket with the latest opening one of its cluster."""

    def __init__(self) -> None:
        self._stacks: dict[str, list[tuple[int, Opening]]] = defaultdict(list)
        self._count = 0

    def open(self, cluster: str, line: int, opening: Opening) -> None:
        self._count += 1
        if self._count > limits.OPEN_MENTIONS:
            first = min(line for stack in self._stacks.values() for line, _ in stack)
            raise InputError(
                f"more than {limits.OPEN_MENTIONS} mentions are open at once, the first since "
                f"line {first}; are closing brackets missing?"
            )
        self._stacks[cluster].append((line, opening))

    def close(self, cluster: str) -> Opening:
        if not self._stacks[cluster]:
            raise InputError(f"cluster {cluster} is closed here but was never opened")
        self._count -= 1
        return self._stacks[cluster].pop()[1]

    def check_all_closed(self) -> None:
        unclosed = [(line, name) for name, stack in self._stacks.items() for line, _ in stack]
        if unclosed:
            line, cluster = min(unclosed)
            raise InputError(f"cluster {cluster} is opened on line {line} and never closed")


def brackets_by_word(
    document: Document,
    prefix: str = "",
    first: int = 0,
    fields: Callable[[int, int], str] = lambda start, end: "",
) -> dict[int, list[str]]:
    """Each word's closing, opening and one-word brackets, in the order that reads back.

    `fields` gives what follows the cluster's name in a span's opening bracket.
    """
    marks: list[tuple[int, int, int, int, str]] = []  # word, kind, two ranks within it, text
    for number, cluster in enumerate(document.clusters or (), first):
        for outer, inner in _crossing(cluster):
            raise InputError(
                f"document {document.id}: the mentions {list(outer)} and {list(inner)} of "
                "one cluster cross, which brackets cannot express; write .jsonl instead"
            )
        name = f"{prefix}{number}"
        for start, end in cluster:
            if start == end:
                marks.append((start, 2, 0, number, f"({name}{fields(start, end)})"))
            else:
                marks.append((end, 0, -start, -number, f"{name})"))
                marks.append((start, 1, -end, number, f"({name}{fields(start, end)}"))
    brackets = defaultdict(list)
    for word, *_, text in sorted(marks):
        brackets[word].append(text)
    return brackets


def without_crossing(document: Document) -> Document:
    """For predictions: leaves out, aloud, each mention that crosses another of its cluster."""
    clusters = []
    for cluster in document.clusters or ():
        lost = {inner for _, inner in _crossing(cluster)}
        if lost:
            message = "%s: left out %s, which cross(es) a mention of the same cluster"
            logger.warning(message, document.id, sorted(map(list, lost)))
        clusters.append(tuple(span for span in cluster if span not in lost))
    return replace(document, clusters=tuple(clusters))


def _crossing(cluster: Cluster) -> Iterator[tuple[Span, Span]]:
    enclosing: list[Span] = []
    for start, end in sorted(cluster, key=lambda span: (span[0], -span[1])):
        while enclosing and enclosing[-1][1] <= start:
            enclosing.pop()
        if enclosing and enclosing[-1][1] < end:
            yield enclosing[-1], (start, end)
        else:
            enclosing.append((start, end))


def check_writable(document: Document) -> None:
    """Refuses text that would read back changed from a tab-separated file."""
    labels = (document.id, document.genre or "", *set(document.speakers or ()))
    trimmed = [(label, label.strip()) for label in labels]
    for value, read_back in chain(trimmed, ((word, word.strip(" ")) for word in document.words)):
        if value != read_back or "\t" in value or "\n" in value or "\r" in value:
            raise InputError(
                f"document {document.id}: {value!r:.60} has a tab, a line break or outer spaces, "
                "which a column cannot hold; write .jsonl instead"
            )
