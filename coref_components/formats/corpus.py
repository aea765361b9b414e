"""Finds a corpus's files, and tells their formats apart by content."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path
from types import ModuleType

from coref_components.common import files
from coref_components.common.errors import InputError
from coref_components.common.files import read_text, split_lines, write_lines
from coref_components.document import Document
from coref_components.formats import conll2012, conll2012_rows, corefud, jsonlines

logger = logging.getLogger(__name__)

_CORPUS_FILE = re.compile(
    r"(.*?)(\.conllu|\.conll|gold_conll|auto_conll|_conll|\.jsonl|\.jsonlines)(\.gz)?",
    re.IGNORECASE,
)
# Corpora ship the same documents in two forms; the richer form is read.
_PREFERRED = {".conll": ".conllu", "auto_conll": "gold_conll"}
_WRITERS = {".conll": conll2012, ".conllu": corefud, ".jsonl": jsonlines, ".jsonlines": jsonlines}
_CONLLU_ROW = re.compile(r"\s*[\d.-]+(\t[^\t]*){9}\s*|\s*[\d.-]+( +\S+){9}\s*")


def read_documents(source: str | PathLike) -> Iterator[Document]:
    """Reads a file, a folder or a glob of CoNLL-2012, CoNLL-U or jsonlines files."""
    for path, lines, reader in open_corpus(source):
        yield from reader.read(lines, path)


def open_corpus(source: str | PathLike) -> Iterator[tuple[Path, Sequence[str], ModuleType]]:
    """Each file, with its lines and the module that reads them."""
    for path in find_files(source):
        lines = split_lines(read_text(path), str(path))
        if not any(map(str.strip, lines)):
            logger.warning("%s is empty", path)
        yield path, lines, detect_format(lines)


def write_documents(documents: Iterable[Document], path: str | PathLike) -> None:
    """Writes the format that the extension names: .conll, .conllu or .jsonl, also with .gz."""
    path = Path(path)
    writer = _WRITERS.get(Path(path.name.lower().removesuffix(".gz")).suffix)
    if writer is None:
        raise InputError(f"{path}: the name must end in .conll, .conllu or .jsonl")
    write_lines(path, writer.write(documents))


def detect_format(lines: Sequence[str]) -> ModuleType:
    for line in filter(None, (line.strip(" \t\ufeff") for line in lines)):
        if line.startswith(("{", "[")) and not re.fullmatch(r"[{\[]\s+\S+", line):
            return jsonlines
        if conll2012_rows.BEGIN.match(line):
            return conll2012
        if re.match(r"#\s*(newdoc|global\.entity|sent_id)", line, re.IGNORECASE):
            return corefud
        if not line.startswith("#"):
            break
    rows = list(islice((line for line in lines if line.strip() and not line.startswith("#")), 5))
    if any(row.startswith('{"') for row in rows):  # after a line that its reader will name
        return jsonlines
    matches = [bool(_CONLLU_ROW.fullmatch(row)) for row in rows]
    if not matches:
        return jsonlines if not any(map(str.strip, lines)) else corefud
    return corefud if any(matches) else conll2012


def is_named_as_corpus(path: Path) -> bool:
    return bool(_CORPUS_FILE.fullmatch(path.name))


def find_files(source: str | PathLike) -> list[Path]:
    """The corpus files of a file, folder or glob. Of two forms of a document, the richer."""
    found = files.find_files(source, is_named_as_corpus, ".conll, *_conll, .conllu or .jsonl")
    return _without_twins(found, source)


def _without_twins(paths: list[Path], source: str | PathLike) -> list[Path]:
    def split(path: Path) -> tuple[Path, str, str]:
        match = _CORPUS_FILE.fullmatch(path.name)
        return (path.parent, match[1], match[2].lower()) if match else (path, "", "")

    present = {split(path): path for path in paths}
    twins: set[Path] = set()
    for poorer, richer in _PREFERRED.items():
        found = [
            path
            for (folder, stem, ending), path in present.items()
            if ending == poorer and (folder, stem, richer) in present
        ]
        if found:
            message = "%s: %d file(s) are there as both %s and %s; reading the %s"
            logger.info(message, source, len(found), richer, poorer, richer)
        twins.update(found)
    return [path for path in paths if path not in twins]
