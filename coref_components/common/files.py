"""Bytes to lines, and files that are never left half-written."""

import codecs
import glob
import gzip
import io
import logging
import os
import re
import shutil
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from coref_components.common import limits
from coref_components.common.errors import InputError

logger = logging.getLogger(__name__)

# str.splitlines would also split at characters that may stand inside a word.
LINE_END = re.compile(r"(?<!\r)\r++\n|\n|\r")
_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/(dev|proc/[^/]+)/fd/\d+")
_UNDECODED = re.compile("[\udc80-\udcff]")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_NOT_TEXT = "this is not text, or it is UTF-16 with no byte-order mark"


def find_files(
    source: str | os.PathLike,
    is_wanted: Callable[[Path], bool],
    kinds: str,
    log_level: int = logging.INFO,
) -> list[Path]:
    """The files that `source` names, in order and each once. There is at least one.

    Args:
        source: A file, a folder or a glob. Folders are searched at any depth and through links,
            without the names that begin with a dot.
        is_wanted: Whether to take a file of a folder, given its path from that folder. A file
            that `source` itself names or matches is always taken.
        kinds: What `is_wanted` takes, for the error about a folder that has none.
        log_level: How loudly to tell of the files that were passed over.
    """
    path = Path(source).expanduser()
    matches = [path] if path.exists() else map(Path, sorted(glob.glob(str(path), recursive=True)))
    found: dict[Path, Path] = {}
    for match in matches:
        files = _search(match, is_wanted, log_level) if match.is_dir() else [match]
        for file in files:
            found.setdefault(Path(os.path.realpath(file)), file)
    if not found and path.is_dir():
        raise InputError(f"{path}: the folder has no {kinds} file")
    if not found:
        raise InputError(f"{path}: no such file or folder")
    return list(found.values())


def _search(folder: Path, is_wanted: Callable[[Path], bool], log_level: int) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    visible: list[Path] = []
    seen: set[str] = set()  # a link may lead back to a folder above it
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        visible += (Path(parent, name) for name in names if not name.startswith("."))
    wanted = sorted(path for path in visible if is_wanted(path.relative_to(folder)))
    if others := sorted(set(visible) - set(wanted)):
        message = "%s: skipped %d other file(s), such as %s"
        logger.log(log_level, message, folder, len(others), others[0].name)
    return wanted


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
    """Yields a free path. The file or folder made there takes the place of `path` at the end.

    After an error, `path` is as it was. A symbolic link keeps pointing where it did, and what is
    replaced keeps its mode. A pipe or a device is sent the finished file.
    """
    if _is_stream(path):
        with TemporaryDirectory() as private:
            scratch = Path(private, path.name)
            yield scratch
            with scratch.open("rb") as source, path.open("ab") as stream:
                shutil.copyfileobj(source, stream)
        return
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    # Beside the target, since a rename cannot leave its file system.
    with TemporaryDirectory(".tmp", f".{target.name[:40]}.", target.parent) as private:
        scratch = Path(private, path.name or target.name)
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        if scratch.is_dir() and target.is_dir():
            _swap_folder(scratch, target)
        else:
            scratch.replace(target)


def _is_stream(path: Path) -> bool:
    # These name a file that the shell has opened, which a new file would cut off from it.
    if _DESCRIPTOR.fullmatch(os.path.abspath(path)):
        return True
    return path.exists() and not (path.is_file() or path.is_dir())


def _swap_folder(scratch: Path, target: Path) -> None:
    """No rename replaces a folder that holds files, so the old one moves aside first."""
    old = scratch.with_name("old" if scratch.name != "old" else "older")
    target.rename(old)
    try:
        scratch.rename(target)
    except BaseException:
        old.rename(target)
        raise
