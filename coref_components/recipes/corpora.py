"""Gets the corpora that steps read."""

import glob
import hashlib
import logging
from pathlib import Path

from coref_components.common.errors import InputError
from coref_components.common.files import LINE_END, find_files, read_text
from coref_components.downloads import fetching
from coref_components.formats import write_documents
from coref_components.formats.converters import read_published
from coref_components.recipes.passages import text_files
from coref_components.recipes.records import digest

logger = logging.getLogger(__name__)

_GROUP = "multilingual"  # a folder that holds several sets


def provide(path: str, corpora: Path, server: str) -> None:
    """Makes sure of `path`. Under `corpora`, a folder with a public set's name is fetched."""
    inner = Path(path).relative_to(corpora).parts if Path(path).is_relative_to(corpora) else ()
    inner, parent = (inner[1:], corpora / inner[0]) if inner[:1] == (_GROUP,) else (inner, corpora)
    for name in (inner[0], f"{inner[0]}-train") if inner else ():
        folder = parent / inner[0]
        if name in fetching.NAMES and (not _exists(path) or fetching.is_unfinished(name, folder)):
            logger.info("Fetching %s into %s\n%s", name, folder, "\n".join(fetching.notice(name)))
            fetching.fetch(name, folder, server)
    if not _exists(path):
        raise InputError(f"{path}: no such file or folder")


def converted(layout: str, path: str, work: Path) -> Path:
    """The one file that `path` matches, from the published `layout` to a corpus in `work`."""
    source, *others = find_files(path, lambda _: True, "input")
    if others:
        raise InputError(f"{path} matches both {source.name} and {others[0].name}; keep one")
    target = work / f"{layout}.{digest([source])}.jsonl"
    if not target.exists():
        write_documents(read_published(layout, source), target)
    return target


def text_digest(path: str) -> str | None:
    """A short hash of the text at `path`, however it is encoded or packed. None if it has none."""
    try:
        paths, _ = text_files(path, logging.DEBUG)
        texts = (LINE_END.sub("\n", read_text(own)).encode(errors="surrogatepass") for own in paths)
        hashes = sorted(hashlib.sha256(text).digest() for text in texts)
    except InputError:  # the step that reads it says what is wrong
        return None
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:16]


def _exists(path: str) -> bool:
    full = Path(path).expanduser()
    return full.exists() or bool(glob.glob(str(full), recursive=True))
