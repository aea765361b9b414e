"""Bytes to lines, and files that are never left half-written."""

import codecs
import gzip
import io
import logging
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from coref_components.common import limits
from coref_components.common.errors import InputError

logger = logging.getLogger(__name__)

# str.splitlines would also split at characters that may stand inside a word.
LINE_END = re.compile(r"(?<!\r)\r++\n|\n|\r")
_UNDECODED = re.compile("[\udc80-\udcff]")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_NOT_TEXT = "this is not text, or it is UTF-16 with no byte-order mark"


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return read_stream(file, str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_stream(file: Any, name: str) -> str:
    """Takes UTF-8, or UTF-16 with a byte-order mark, or Windows-1252; each may be gzipped."""
    data = bytearray()
    with _unpacked(file, name) as stream:
        while block := stream.read(1 << 24):
            data += block
            if len(data) > limits.FILE_BYTES:
                raise InputError(f"{name}: it holds over {limits.FILE_BYTES >> 30} GiB; split it")
            if b"\0" in block and not data.startswith(_UTF16_MARKS):
                raise InputError(f"{name}: {_NOT_TEXT}")
    return _decode(data, name)


def stream_lines(file: Any, name: str) -> Iterator[str | InputError]:
    """Like `read_stream`, a line at a time. A line that cannot be read gives its fault."""
    with _unpacked(file, name) as stream:
        start = stream.peek(4)[:4]
        utf16 = start.startswith(_UTF16_MARKS)
        if b"\0" in start and not utf16:
            raise InputError(f"{name}: {_NOT_TEXT}")
        codec = ("utf-16", "surrogatepass") if utf16 else ("utf-8-sig", "surrogateescape")
        text = io.TextIOWrapper(stream, *codec)
        warned = False
        try:
            for number in count(1):
                if not (line := text.readline(limits.LINE_CHARACTERS + 1)):
                    return
                if len(line.removesuffix("\n")) > limits.LINE_CHARACTERS:
                    while line and not line.endswith("\n"):
                        line = text.readline(limits.LINE_CHARACTERS)
                    yield _too_long(name, number)
                elif utf16 or not _UNDECODED.search(line):
                    yield line
                else:
                    try:
                        yield _decode(line.encode(errors=codec[1]), name, number, not warned)
                        warned = True
                    except InputError as error:
                        yield error
        except UnicodeDecodeError:
            raise InputError(f"{name}: the UTF-16 text is cut short") from None
        finally:
            if not text.closed:
                text.detach()


def standard_input() -> Iterator[str]:
    if not hasattr(getattr(sys.stdin, "buffer", None), "peek"):  # a program has replaced it
        yield from sys.stdin
        return
    for line in stream_lines(sys.stdin.buffer, "standard input"):
        if isinstance(line, InputError):
            raise line
        yield line


@contextmanager
def _unpacked(file: Any, name: str) -> Iterator[Any]:
    try:
        yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name}: the gzip data is damaged ({error})") from None


def _decode(data: bytes | bytearray, name: str, first_line: int = 1, warn: bool = True) -> str:
    utf16 = data.startswith(_UTF16_MARKS)
    try:
        return data.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + first_line
    # Any valid multi-byte character shows that the file is damaged UTF-8 instead.
    if utf16 or not data.decode("utf-8", "ignore").isascii():
        raise InputError(f"{name}, line {line}: bytes that are not valid text; save it as UTF-8")
    if warn:
        logger.warning("%s, line %d: not UTF-8, so the file is read as Windows-1252", name, line)
    try:
        return data.decode("cp1252")
    except UnicodeDecodeError:
        raise InputError(f"{name}, line {line}: unknown encoding; save it as UTF-8") from None


def split_lines(text: str, name: str = "") -> tuple[str, ...]:
    """Python's collector would walk a list again and again, which makes reading quadratic."""
    lines = LINE_END.split(text) if "\r" in text else text.split("\n")
    if len(text) > limits.LINE_CHARACTERS:
        for number, line in enumerate(lines, 1):
            if len(line) > limits.LINE_CHARACTERS:
                raise _too_long(name, number)
    return tuple(lines)


def _too_long(name: str, number: int) -> InputError:
    return InputError(f"{name}, line {number}: it is over {limits.LINE_CHARACTERS:,} characters")


def write_lines(path: Path, lines: Iterable[str]) -> None:
    write_text(path, (f"{line}\n" for line in lines))


def write_text(path: Path, parts: Iterable[str]) -> None:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with (
            replacing(path) as scratch,
            opener(scratch, "wt", encoding="utf-8", newline="\n") as file,
        ):
            file.writelines(parts)
    except OSError as error:
        raise InputError(f"{path}: cannot write it ({error.strerror})") from None
    except UnicodeEncodeError as error:
        raise InputError(f"{path}: cannot write {error.object.strip()!r:.80} as UTF-8") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        if scratch.exists():
            scratch.unlink()
