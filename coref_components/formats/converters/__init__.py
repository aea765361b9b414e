"""Public sets that teach coreference, but are published in a layout of their own."""

from collections.abc import Callable, Iterator
from pathlib import Path

from coref_components.common import files
from coref_components.document import Document
from coref_components.formats import jsonlines
from coref_components.formats.converters import tne, winogrande

Records = Iterator[tuple[str, jsonlines.Record]]

CONVERTERS: dict[str, Callable[[Records, Path], Iterator[Document]]] = {
    "tne": tne.convert,
    "winogrande": winogrande.convert,
}


def read_published(name: str, path: Path) -> Iterator[Document]:
    """The documents of one file of the set `name`, which is one of `CONVERTERS`."""
    lines = files.split_lines(files.read_text(path), str(path))
    return CONVERTERS[name](jsonlines.records(lines, str(path)), path)
