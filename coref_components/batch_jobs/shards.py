"""Reads jsonlines and Parquet files as one stream of records, cut into numbered shards."""

import logging
import re
from collections.abc import Container, Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from coref_components.common.errors import InputError
from coref_components.common.files import find_files, stream_lines

_INPUT_FILE = re.compile(r".*(\.parquet|\.(jsonl|jsonlines|json|ndjson)(\.gz)?)", re.IGNORECASE)
_PARQUET_MARK = b"PAR1"
_PARQUET_ROWS = 256


class Item(NamedTuple):
    """One record of the input, or the fault that stands in its place."""

    file: str
    line: int  # or row, counted from 1
    content: str | dict[str, Any] | InputError  # a line is parsed by whoever runs its shard


class Shard(NamedTuple):
    """The records that make one part of the output."""

    number: int
    items: list[Item]


def is_input(path: Path) -> bool:
    """Whether a folder's file is read. Spark keeps its own files under names that start with _."""
    hidden = any(part.startswith("_") for part in path.parts)
    return bool(_INPUT_FILE.fullmatch(path.name)) and not hidden


def find_inputs(source: str) -> list[Path]:
    """The files of a file, folder or glob. Those of a folder that it passes over get a warning."""
    files = find_files(source, is_input, "jsonlines or Parquet", logging.WARNING)
    if others := [file for file in files if not file.is_file()]:
        raise InputError(f"{others[0]} is no plain file, so a job could not read it again to go on")
    return [file.resolve() for file in files]


def read_shards(files: Sequence[Path], size: int, done: Container[int]) -> Iterator[Shard]:
    """Shard n is always the same records, so that a job can skip those that are `done`."""
    items = (item for file in files for item in _read(file))
    for number in count():
        if not (shard := list(islice(items, size))):
            return
        if number not in done:
            yield Shard(number, shard)


def _read(path: Path) -> Iterator[Item]:
    """A file that breaks off gives one fault for its rest, and the other files go on."""
    number = 0
    try:
        with path.open("rb") as file:
            is_parquet = file.peek(4)[:4] == _PARQUET_MARK
            rows = _parquet_rows(file, path) if is_parquet else stream_lines(file, str(path))
            for number, content in enumerate(rows, 1):
                if not isinstance(content, str) or content.lstrip("\ufeff").strip():
                    yield Item(str(path), number, content)
    except InputError as error:
        yield Item(str(path), number + 1, InputError(f"{error}; the rest of the file is unread"))


def _parquet_rows(file: IO[bytes], path: Path) -> Iterator[dict[str, Any]]:
    try:
        from pyarrow import ArrowException, parquet
    except ModuleNotFoundError:
        raise SystemExit("error: Parquet needs pyarrow; install the extra `parquet`") from None
    try:
        for batch in parquet.ParquetFile(file).iter_batches(_PARQUET_ROWS, use_threads=False):
            yield from batch.to_pylist()
    except (ArrowException, OSError) as error:
        raise InputError(f"{path}: the Parquet data is damaged ({error})") from None
