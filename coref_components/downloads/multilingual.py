"""The corpora of the model `multilingual`. NAME.txt lists each one's files, with their splits."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from coref_components.common.files import read_text, split_lines, write_lines
from coref_components.downloads.catalogue import ORIGINALS, File
from coref_components.formats import write_documents
from coref_components.formats.converters import ancora, sacr

_SPLITS = ("train", "dev", "test")
_EMPTY_CELL = re.compile(r"\t(?=\t)")


def _join(paths: Sequence[Path], target: Path) -> None:
    """The files are in a format that is read as it is, but for GerDraCor's empty speaker cells."""

    def lines() -> Iterator[str]:
        for path in paths:
            yield from split_lines(_EMPTY_CELL.sub("\t-", read_text(path).rstrip()))
            yield ""

    write_lines(target, lines())


def _from_xml(paths: Sequence[Path], target: Path) -> None:
    write_documents(map(ancora.convert, paths), target)


def _from_sacr(paths: Sequence[Path], target: Path) -> None:
    write_documents((sacr.convert(path, "fr") for path in paths), target)


class SplitCorpus(NamedTuple):
    """Files in the `remote` folder, of which `write` makes one for each split, with `ending`."""

    name: str
    credit: str
    licence: str
    remote: str  # owner/repository/commit/folder
    ending: str
    write: Callable[[Sequence[Path], Path], None]

    def files(self, split: str | None = None) -> list[File]:
        """Those of one `split`, or of all."""
        listing = Path(__file__).with_name(f"{self.name}.txt").read_text(encoding="utf-8")
        return [
            File(str(PurePosixPath(ORIGINALS, path)), f"{self.remote}/{path}", None)
            for own, path in map(str.split, listing.splitlines())
            if split in (None, own)
        ]

    def write_splits(self, folder: Path) -> None:
        """Makes each split that `folder` lacks from the files in it."""
        for split in _SPLITS:
            if not (target := folder / f"{split}{self.ending}").exists():
                self.write([folder / file.local for file in self.files(split)], target)


CORPORA = {
    corpus.name: corpus
    for corpus in (
        SplitCorpus(
            "no-narc",
            "NARC, the Norwegian Anaphora Resolution Corpus (Mæhlum, Haug, Jørgensen, Kåsen, "
            "Nøklestad, Rønningstad, Solberg, Velldal and Øvrelid 2022), annotated by students, "
            "in its authors' merge with Universal Dependencies. The split is the official one.",
            "CC BY-SA 4.0. The texts may not be republished on their own.",
            "tollefj/UD-NARC/d2779f9759a544be328a22bd8f2ab6d882013fb6/output/narc",
            ".conllu.gz",
            _join,
        ),
        SplitCorpus(
            "es-ancora",
            "AnCora 3.0.1 (Recasens and Martí 2010), annotated at the Centre de Llenguatge i "
            "Computació, University of Barcelona. This is a third party's copy of its XML, in "
            "CorefUD's split. Scores on it are not official CorefUD scores.",
            "ODbL, which is share-alike, with DbCL for the contents.",
            "gastonbujia/pln-uba-2019/0a8587cfda04a92b93173400bcf60f020616a3d3/ancora-3.0.1es",
            ".conllu.gz",
            _from_xml,
        ),
        SplitCorpus(
            "nl-openboek",
            "OpenBoek (van Cranenburgh and van Noord 2022), from the University of Groningen. "
            "The split is not official.",
            "CC BY 4.0. The texts are in the public domain.",
            "andreasvc/openboek/23f79692e336e073792cdf870341643c71335f4c/coref",
            ".conll.gz",
            _join,
        ),
        SplitCorpus(
            "de-gerdracor",
            "GerDraCor-Coref 1.5.0 (Pagel and Reiter 2020), annotated in the QuaDramA project, "
            "without the eight acts whose brackets do not match. The split is not official.",
            "CC0.",
            "quadrama/gerdracor-coref/3e6f6bbbb5388de85ba2e2b125b8ceebbb45ffb5/conll/part",
            ".conll.gz",
            _join,
        ),
        SplitCorpus(
            "fr-litbank",
            "fr-litbank (Mélanie-Becquet, Barré, Seminck, Plancq, Naguib, Pastor and Poibeau "
            "2024), annotated at the Lattice laboratory, without three texts that are in "
            "Democrat's evaluation sets. The split is not official.",
            "CC BY-SA; the repository names both 2.0 FR and 4.0.",
            "lattice-8094/fr-litbank/4b197890473b89726243585dd53f5641d8afb1f1/sacr",
            ".jsonl.gz",
            _from_sacr,
        ),
    )
}
