"""Delimited files with a header, as people and spreadsheets save them."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from coref_components.common.errors import InputError
from coref_components.common.files import read_text, split_lines


def _name(cell: str) -> str:
    return " ".join(cell.strip().strip('"').lower().replace("_", " ").replace("-", " ").split())


def read_table(path: Path, columns: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row with where it stands. The header is the first line that has all `columns`.

    Column names are given in lower case, with spaces for `_` and `-`.
    """
    lines = split_lines(read_text(path))
    for skipped, line in enumerate(lines[:20]):
        for delimiter in "\t,;|":
            if set(columns) <= set(map(_name, line.split(delimiter))):
                return _rows(path, lines[skipped:], skipped, delimiter)
    raise InputError(f"{path}, line 1: expected a header with the columns {', '.join(columns)}")


def _rows(
    path: Path, lines: Sequence[str], skipped: int, delimiter: str
) -> Iterator[tuple[str, dict[str, str]]]:
    text = "\n".join(lines)
    # The authors' tab-separated files do not quote, and a passage may begin with a quotation mark.
    quoted = delimiter != "\t" or _is_quoted(text)
    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, quoting=quoting)  # type: ignore[arg-type]
    try:
        header = list(map(_name, next(reader)))
        width = max(index for index, name in enumerate(header) if name) + 1
        for cells in reader:
            if not "".join(cells).strip() or list(map(_name, cells)) == header:
                continue
            where = f"{path}, line {skipped + reader.line_num}"
            if len(cells) < width or any(cells[len(header) :]):
                raise InputError(f"{where}: {len(cells)} columns, but the header has {width}")
            yield where, dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise InputError(f"{path}, line {skipped + reader.line_num}: {error}") from None


def _is_quoted(text: str) -> bool:
    cells = [cell for line in text.split("\n") for cell in line.split("\t") if '"' in cell]
    return all(
        cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "") for cell in cells
    )
