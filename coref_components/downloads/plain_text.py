"""Unannotated passages, from the sources that plain-text.toml lists."""

import hashlib
import json
import logging
import tomllib
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from coref_components.common.errors import InputError
from coref_components.common.files import write_lines
from coref_components.downloads.catalogue import ORIGINALS, File
from coref_components.formats.converters.plain_text import passages, word_count

logger = logging.getLogger(__name__)

_MANIFEST = Path(__file__).with_name("plain-text.toml")


class Source(NamedTuple):
    """One entry of the manifest, which explains the fields."""

    name: str
    credit: str
    licence: str
    repository: str  # owner/repository/commit
    path: str
    layout: str
    words: int
    names: list[str]

    def files(self) -> list[File]:
        """Its published files, in the order of `names`."""
        paths = map(self.path.format, self.names)
        return [
            File(f"{ORIGINALS}/{self.name}/{path}", f"{self.repository}/{path}", None)
            for path in paths
        ]

    def write_passages(self, folder: Path) -> None:
        """Makes NAME.jsonl.gz from its files in `folder`, unless that is there."""
        if (target := folder / f"{self.name}.jsonl.gz").exists():
            return
        found = [
            passage
            for name, file in zip(self.names, self.files(), strict=True)
            for passage in passages(self.layout, folder / file.local, f"{self.name}/{name}")
        ]
        if not found:
            raise InputError(f"{folder / ORIGINALS / self.name}: its files give no passage")
        # A hash draws the same sample on every machine, from all over the source.
        found.sort(key=lambda passage: hashlib.sha256(passage["doc_key"].encode()).digest())
        totals = [total for total in accumulate(map(word_count, found)) if total <= self.words]
        write_lines(target, map(json.dumps, found[: len(totals)]))
        message = "%s: %d of %d passages, with %d words"
        logger.info(message, target, len(totals), len(found), max(totals, default=0))


def sources() -> list[Source]:
    """All that the manifest lists."""
    manifest = tomllib.loads(_MANIFEST.read_text(encoding="utf-8"))
    return [Source(name, **entry) for name, entry in manifest.items()]
