"""Fetches a whole set by its name, and leaves its notice beside it."""

import textwrap
from pathlib import Path

from coref_components.common.files import write_lines
from coref_components.downloads import plain_text
from coref_components.downloads.catalogue import DATA_SETS, GITHUB, File
from coref_components.downloads.multilingual import CORPORA

PLAIN_TEXT = "plain-text"
NAMES = (*DATA_SETS, *CORPORA, PLAIN_TEXT)


def files_of(name: str) -> list[File]:
    """The published files of the set `name`, one of `NAMES`."""
    if name == PLAIN_TEXT:
        return [file for source in plain_text.sources() for file in source.files()]
    return (CORPORA[name] if name in CORPORA else DATA_SETS[name]).files()


def notice(name: str) -> list[str]:
    """The set's credit, licence and repositories."""
    if name == PLAIN_TEXT:
        sources = plain_text.sources()
        terms = [f"{own.name}: {own.credit}. Licence: {own.licence}." for own in sources]
        remotes = [own.repository for own in sources]
    elif corpus := CORPORA.get(name):
        terms, remotes = [corpus.credit, f"Licence: {corpus.licence}"], [corpus.remote]
    else:
        data = DATA_SETS[name]
        terms, remotes = [data.credit, f"Licence: {data.licence}"], list(data.folders.values())
    repositories = sorted({tuple(remote.split("/")[:3]) for remote in remotes})
    lines = [textwrap.fill(text, 100) for text in terms]
    lines += ("From https://github.com/{}/{}, commit {}".format(*own) for own in repositories)
    if not all(file.sha256 for file in files_of(name)):
        lines.append("These files have no recorded checksum; only the commit fixes them.")
    return lines


def notice_file(name: str, folder: Path) -> Path:
    """Where `fetch` writes the notice."""
    return folder / f"NOTICE-{name}.txt"


def is_unfinished(name: str, folder: Path) -> bool:
    """Whether a `fetch` into `folder` has begun and not ended."""
    return _marker(name, folder).exists()


def fetch(name: str, folder: Path, server: str = GITHUB) -> int:
    """Completes the set `name` in `folder`, and returns how many files that took."""
    from coref_components.downloads.download import download

    write_lines(_marker(name, folder), [])
    fetched = download(files_of(name), folder, server)
    if name == PLAIN_TEXT:
        for source in plain_text.sources():
            source.write_passages(folder)
    elif name in CORPORA:
        CORPORA[name].write_splits(folder)
    write_lines(notice_file(name, folder), notice(name))
    _marker(name, folder).unlink()
    return fetched


def _marker(name: str, folder: Path) -> Path:
    return folder / f".fetching-{name}"
