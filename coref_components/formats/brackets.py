"""The bracket notation and the cell rules that CoNLL-2012 and CoNLL-U share."""

from collections import defaultdict
from itertools import chain
from typing import Generic, TypeVar

from coref_components.document import Document
from coref_components.errors import InputError

Opening = TypeVar("Opening")


class OpenBrackets(Generic[Opening]):
    """Pairs each closing bracket with the latest opening one of its cluster."""

    def __init__(self) -> None:
        self._stacks: dict[str, list[tuple[int, Opening]]] = defaultdict(list)

    def open(self, cluster: str, line: int, opening: Opening) -> None:
        self._stacks[cluster].append((line, opening))

    def close(self, cluster: str) -> Opening:
        if not self._stacks[cluster]:
            raise InputError(f"cluster {cluster} is closed here but was never opened")
        return self._stacks[cluster].pop()[1]

    def check_all_closed(self) -> None:
        unclosed = [(line, name) for name, stack in self._stacks.items() for line, _ in stack]
        if unclosed:
            line, cluster = min(unclosed)
            raise InputError(f"cluster {cluster} is opened on line {line} and never closed")


def brackets_by_word(document: Document, prefix: str = "", first: int = 0) -> dict[int, list[str]]:
    """Each word's closing, opening and one-word brackets, in the order that reads back."""
    marks: list[tuple[int, int, int, int, str]] = []  # word, kind, two ranks within it, text
    for number, cluster in enumerate(document.clusters or (), first):
        _check_nested(document, cluster)
        name = f"{prefix}{number}"
        for start, end in cluster:
            if start == end:
                marks.append((start, 2, 0, number, f"({name})"))
            else:
                marks.append((end, 0, -start, -number, f"{name})"))
                marks.append((start, 1, -end, number, f"({name}"))
    brackets = defaultdict(list)
    for word, *_, text in sorted(marks):
        brackets[word].append(text)
    return brackets


def _check_nested(document: Document, cluster: tuple[tuple[int, int], ...]) -> None:
    enclosing: list[tuple[int, int]] = []
    for start, end in sorted(cluster, key=lambda span: (span[0], -span[1])):
        while enclosing and enclosing[-1][1] <= start:
            enclosing.pop()
        if enclosing and enclosing[-1][1] < end:
            raise InputError(
                f"document {document.id}: the mentions {list(enclosing[-1])} and {[start, end]} of "
                "one cluster cross, which brackets cannot express; write .jsonl instead"
            )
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
