"""Each set's files at a fixed commit. NAME.sha256 lists them as `sha256sum` does."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

GITHUB = "https://raw.githubusercontent.com"
# The folder of files that are converted. The dot hides it from whatever reads a corpus.
ORIGINALS = ".sources"


class File(NamedTuple):
    """One published file: where it goes, where it is, and its hash."""

    local: str
    remote: str  # owner/repository/commit/path
    sha256: str | None  # None where only the commit vouches for it


class DataSet(NamedTuple):
    """A corpus or a probe set, with the credit and the licence that its users must see."""

    name: str
    credit: str
    licence: str
    # The remote folder, by local folder.
    folders: Mapping[str, str]
    # The files of a set that has no list of hashes.
    unhashed: tuple[str, ...] = ()

    def files(self) -> list[File]:
        """All of its files."""
        if self.unhashed:
            return [File(name, f"{self.folders['']}/{name}", None) for name in self.unhashed]
        listing = Path(__file__).with_name(f"{self.name}.sha256").read_text(encoding="utf-8")
        found = []
        for sha256, local in (line.split("  ") for line in listing.splitlines()):
            first, *rest = PurePosixPath(local).parts
            remote = [self.folders[first], *rest] if rest else [self.folders[""], first]
            found.append(File(local, "/".join(remote), sha256))
        return found


_GUM = "amir-zeldes/gum/72ce5ac14978a324c2fd18d49484e65292cbe316"
_LITBANK = "dbamman/litbank/3e50db0ffc033d7ccbb94f4d88f6b99210328ed8"
_LITBANK_SPLITS = "dbamman/lrec2020-coref/e30de53743d36d1ea2c9e7292c69477fa332713c"
_GAP = "google-research-datasets/gap-coreference/83135f26025cdd705c04f77e940d0c9201116b80"
_WINOBIAS = "uclanlp/corefBias/0bce984dd081bbc10b0622f326727a024c607895/WinoBias/wino/data"
_WINOGENDER = "rudinger/winogender-schemas/1c7f8b481ad8a234b41e9f76a424d6e856e13f7f"
_TNE = "yanaiela/TNE/cf4a605366c29c39270b972c90421e3aeecf425e"
_WINOGRANDE = "zhang-edward/WinoGrande/ea61adace986f13f152757273a9b0840887efe65"
_TNE_CREDIT = "TNE (Elazar, Basmov, Goldberg and Tsarfaty 2022), annotated by crowd workers."
_TNE_LICENCE = "MIT. The texts come from Wikinews, which is CC BY 2.5."
_GUM_LICENCE = (
    "The annotations are CC BY 4.0. The texts: academic and court, CC BY 4.0; interview "
    "and news, CC BY 2.5; bio and voyage, CC BY-SA 3.0; essay, letter and podcast, "
    "CC BY-NC-SA 4.0, and fiction and whow, CC BY-NC-SA 3.0, all five NON-COMMERCIAL; "
    "conversation, speech, textbook and vlog, not stated."
)

DATA_SETS = {
    data.name: data
    for data in (
        DataSet(
            "ontogum",
            "OntoGUM (Zhu, Pradhan and Zeldes 2021), converted from GUM V11.1.0 (Zeldes 2017), "
            "which Amir Zeldes and students at Georgetown University annotated. No Reddit.",
            _GUM_LICENCE,
            dict.fromkeys(["train", "dev", "test"], f"{_GUM}/coref/ontogum/conllu"),
        ),
        DataSet(
            "gum-mentions",
            "Every mention, with its entity type, in the training and development documents of "
            "GUM V11.1.0 (Zeldes 2017), which Amir Zeldes and students at Georgetown University "
            "annotated. The words are OntoGUM's. No Reddit.",
            _GUM_LICENCE,
            dict.fromkeys(["train", "dev"], f"{_GUM}/coref/gum/conll"),
        ),
        DataSet(
            "tne",
            f"{_TNE_CREDIT} These are the development and test files.",
            _TNE_LICENCE,
            {"": f"{_TNE}/data"},
        ),
        DataSet(
            "tne-train",
            f"{_TNE_CREDIT} This is the training file.",
            _TNE_LICENCE,
            {"": f"{_TNE}/data"},
            unhashed=("train.jsonl.gz",),
        ),
        DataSet(
            "winogrande",
            "WinoGrande 1.1, size L and dev (Sakaguchi, Le Bras, Bhagavatula and Choi 2019), "
            "written by crowd workers for the Allen Institute for AI. The makers' repository "
            "holds no data, so this is a third party's copy.",
            "CC BY.",
            {"": f"{_WINOGRANDE}/data"},
        ),
        DataSet(
            "litbank",
            "LitBank, annotated by David Bamman, Olivia Lewke and Anya Mansoor (2020).",
            "CC BY 4.0. The lists of the ten folds state no licence.",
            {
                "conll": f"{_LITBANK}/coref/conll",
                "splits": f"{_LITBANK_SPLITS}/data/litbank_tenfold_splits",
            },
        ),
        DataSet(
            "gap",
            "GAP (Webster, Recasens, Axelrod and Baldridge 2018), by Google AI Language.",
            "Apache 2.0. The passages come from Wikipedia, which is CC BY-SA.",
            {"": _GAP},
        ),
        DataSet(
            "winobias",
            "WinoBias (Zhao, Wang, Yatskar, Ordonez and Chang 2018).",
            "MIT.",
            {"txt": _WINOBIAS, "conll": f"{_WINOBIAS}/conll_format"},
        ),
        DataSet(
            "winogender",
            "Winogender (Rudinger, Naradowsky, Leonard and Van Durme 2018).",
            "MIT.",
            {"": f"{_WINOGENDER}/data"},
        ),
    )
}
