"""CoNLL-2012 files, from the full OntoNotes columns down to a word and its brackets."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from coref_components.common.errors import InputError, located
from coref_components.document import Document, Span
from coref_components.formats.brackets import OpenBrackets, brackets_by_word, check_writable
from coref_components.formats.ontonotes import genre_of, part_id

logger = logging.getLogger(__name__)

BEGIN = re.compile(r"\s*#\s*begin\s+document\b(.*)", re.IGNORECASE)
_END = re.compile(r"\s*#\s*end\s+document\b", re.IGNORECASE)
_PART = re.compile(r"(.*?);?\s*\bpart\s+(\d{1,9})", re.IGNORECASE)
# What the header cannot say stands in comments before it, which other readers skip.
_NOTE = re.compile(r"\s*#\s*(doc_key|genre)\s*= ?(.*)", re.IGNORECASE)
_BRACKET = re.compile(r"(\(?)(\d+)(\)?)")
_COREFERENCE = re.compile(r"[-_]|(?:\|?(?:\(\d++\)?|\d++\)))+")
_WORD_COLUMN, _SPEAKER_COLUMN = 3, 9
_FULL_WIDTH = 12  # from here up, the width varies with a sentence's predicates


@dataclass
class _Row:
    line: int
    cells: list[str]  # without empty cells at the end
    empty_end: bool


@dataclass
class _Block:
    id: str
    genre: str | None
    sentences: list[list[_Row]] = field(default_factory=lambda: [[]])


def read(lines: Sequence[str], path: Path) -> Iterator[Document]:
    for block in _blocks(lines, path):
        yield _document(block, f"{path}, document {block.id}")


def word_lines(lines: Sequence[str], path: Path) -> Iterator[list[tuple[int, bool]]]:
    """For each document and word: its line, and whether its last column has anything in it."""
    for block in _blocks(lines, path):
        rows = [row for sentence in block.sentences for row in sentence]
        widths = [len(row.cells) for row in rows]
        stray_tabs = any(row.empty_end and _BRACKET.search(row.cells[-1]) for row in rows)
        _restore_empty_coreference(rows)
        # LitBank's last column is empty, after a column of underscores.
        filled = [
            len(row.cells) == width
            and not (
                row.empty_end and row.cells[-1] == "_" and width >= _FULL_WIDTH and not stray_tabs
            )
            for row, width in zip(rows, widths, strict=True)
        ]
        yield [(row.line, has_cell) for row, has_cell in zip(rows, filled, strict=True)]


def _blocks(lines: Sequence[str], path: Path) -> Iterator[_Block]:
    default_id = path.name.split(".")[0]
    has_headers = any(map(BEGIN.match, lines))
    block = None if has_headers else _Block(default_id, None)
    notes: dict[str, str] = {}
    count = 0
    for number, line in enumerate(lines, 1):
        content = line.strip(" \t\ufeff")
        if not content:
            if block and block.sentences[-1]:
                block.sentences.append([])
        elif not content.startswith("#") or (block and _is_hash_word(line)):
            if block is None:
                raise InputError(f"{path}, line {number}: this row is outside any document")
            block.sentences[-1].append(_split(number, line))
        elif header := BEGIN.match(content):
            if block:
                logger.warning("%s, line %d: %s has no '#end document'", path, number, block.id)
                yield block
            count += 1
            unnamed = default_id if count == 1 else f"{default_id}-{count}"
            name = notes.get("doc_key", _header_id(header[1], unnamed))
            block, notes = _Block(name, notes.get("genre", genre_of(name)) or None), {}
        elif _END.match(content):
            if block:
                yield block
            block = None
        elif note := _NOTE.match(content):
            notes[note[1].lower()] = note[2].strip()
    if block:
        if has_headers:
            logger.warning("%s: %s has no '#end document'; is the file cut short?", path, block.id)
        yield block


def _header_id(header: str, unnamed: str) -> str:
    header = header.strip()
    with_part = _PART.fullmatch(header)
    name = (with_part[1] if with_part else header.removesuffix(";")).strip()
    if name.startswith("(") and name.endswith(")"):
        name = name[1:-1]
    return part_id(name or unnamed, with_part[2]) if with_part else name or unnamed


def _split(number: int, line: str) -> _Row:
    content = line.rstrip(" \t")
    if "\t" in content.lstrip(" \t"):
        cells = [cell.strip(" ") for cell in content.lstrip(" \t").split("\t")]
    else:
        cells = [cell for cell in content.lstrip("\t").split(" ") if cell]
    return _Row(number, cells, "\t" in line[len(content) :])


def _is_hash_word(line: str) -> bool:
    """With two columns, a word that starts with # looks like a comment."""
    cells = line.split()
    return len(cells) == 2 and bool(_COREFERENCE.fullmatch(cells[1]))


def _restore_empty_coreference(rows: list[_Row]) -> int:
    """A tab at the end is a stray one, or an empty last column. Returns the usual width."""
    for row in rows:
        if row.empty_end and (len(row.cells) == 1 or not _COREFERENCE.fullmatch(row.cells[-1])):
            row.cells.append("-")
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0] if rows else 0
    for row in rows:
        if row.empty_end and len(row.cells) == width - 1 and width < _FULL_WIDTH:
            row.cells.append("-")
    return width


def _document(block: _Block, where: str) -> Document:
    sentences = [rows for rows in block.sentences if rows]
    rows = [row for sentence in sentences for row in sentence]
    width = _restore_empty_coreference(rows)
    brackets = OpenBrackets[int]()
    clusters: dict[str, list[Span]] = defaultdict(list)
    for index, row in enumerate(rows):
        try:
            _check_row(row.cells, width)
            for opens, cluster, closes in _BRACKET.findall(row.cells[-1]):
                if opens:
                    brackets.open(cluster, row.line, index)
                if closes:
                    clusters[cluster].append((brackets.close(cluster), index))
        except InputError as error:
            raise InputError(f"{where}, line {row.line}: {error}") from None
    with located(where):
        brackets.check_all_closed()

    column = min(_WORD_COLUMN, width - 2)
    speakers = [row.cells[_SPEAKER_COLUMN] for row in rows] if width > _SPEAKER_COLUMN + 1 else None
    return Document.from_sentences(
        block.id,
        [[row.cells[column] for row in sentence] for sentence in sentences],
        speakers=speakers and ["" if name == "_" else name for name in speakers],
        genre=block.genre,
        clusters=sorted(sorted(set(spans)) for spans in clusters.values()),
    )


def _check_row(cells: list[str], width: int) -> None:
    if len(cells) < 2:
        raise InputError("a row needs at least a word and a coreference column")
    if len(cells) != width and min(len(cells), width) < _FULL_WIDTH:
        raise InputError(f"this row has {len(cells)} columns, but most rows have {width}")
    if not _COREFERENCE.fullmatch(cells[-1]):
        raise InputError(
            f"the last column is {cells[-1]!r:.60}, but it must be '-' or brackets such as (1|(2)"
        )


def write(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        check_writable(document)
        if "_" in (document.speakers or ()):
            raise InputError(f"document {document.id}: the speaker '_' would read back as none")
        brackets = brackets_by_word(document)
        numbered = re.fullmatch(r"(.+)_(\d{1,3})", document.id)
        name, part = (numbered[1], int(numbered[2])) if numbered else (document.id, 0)
        name = re.sub(r"^#|\s", "_", name) or "document"
        if part_id(name, part) != document.id:
            yield f"# doc_key = {document.id}"
        if document.genre != genre_of(document.id):
            yield f"# genre = {document.genre or ''}"
        yield f"#begin document ({name}); part {part:03d}"
        for start, stop in document.sentence_bounds:
            for index in range(start, stop):
                speaker = document.speakers[index] if document.speakers else ""
                place = f"{name}\t{part}\t{index - start}"
                coreference = "|".join(brackets.get(index, "-"))
                word = document.words[index]
                yield f"{place}\t{word}\t-\t-\t-\t-\t-\t{speaker or '_'}\t*\t{coreference}"
            yield ""
        yield "#end document"
