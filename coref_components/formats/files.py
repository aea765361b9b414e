"""Bytes to lines, and files that are never left half-written."""

import codecs
import gzip
import logging
import os
import re
import zlib
from collections.abc import Iterable
from pathlib import Path

from coref_components.errors import InputError

logger = logging.getLogger(__name__)

# str.splitlines would also split at characters that may stand inside a word.
_LINE_END = re.compile(r"\r*\n|\r")


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return decode(data, str(path))


def decode(data: bytes, name: str) -> str:
    """Takes UTF-8, or UTF-16 with a byte-order mark, or Windows-1252; each may be gzipped."""
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.decompress(data)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{name}: the gzip data is damaged ({error})") from None
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if b"\0" in data and not utf16:
        raise InputError(f"{name}: this is not text, or it is UTF-16 with no byte-order mark")
    try:
        return data.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    # Any valid multi-byte character shows that the file is damaged UTF-8 instead.
    if utf16 or not data.decode("utf-8", "ignore").isascii():
        raise InputError(f"{name}, line {line}: bytes that are not valid text; save it as UTF-8")
    logger.warning("%s, line %d: not UTF-8, so the file is read as Windows-1252", name, line)
    try:
        return data.decode("cp1252")
    except UnicodeDecodeError:
        raise InputError(f"{name}, line {line}: unknown encoding; save it as UTF-8") from None


def split_lines(text: str) -> list[str]:
    return _LINE_END.split(text) if "\r" in text else text.split("\n")


def write_lines(path: Path, lines: Iterable[str]) -> None:
    scratch = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with opener(scratch, "wt", encoding="utf-8", newline="\n") as file:
            file.writelines(f"{line}\n" for line in lines)
        scratch.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot write it ({error.strerror})") from None
    except UnicodeEncodeError as error:
        raise InputError(f"{path}: cannot write {error.object.strip()!r:.80} as UTF-8") from None
    finally:
        if scratch.exists():
            scratch.unlink()
