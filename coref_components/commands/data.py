"""Download a public corpus or probe set into DIR, at a fixed commit and with checked hashes."""

import argparse
import textwrap
from pathlib import Path

from coref_components.common.files import write_lines
from coref_components.downloads.catalogue import DATA_SETS
from coref_components.downloads.download import GITHUB, download


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=DATA_SETS)
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument(
        "--mirror", metavar="URL", default=GITHUB, help="serves OWNER/REPOSITORY/COMMIT/PATH"
    )


def run(args: argparse.Namespace) -> None:
    data = DATA_SETS[args.name]
    repositories = {"/".join(folder.split("/")[:3]) for folder in data.folders.values()}
    sources = [
        "From https://github.com/{}/{}, commit {}".format(*path.split("/"))
        for path in sorted(repositories)
    ]
    notice = [textwrap.fill(data.credit, 100), textwrap.fill(f"Licence: {data.licence}", 100)]
    print(*notice, *sources, sep="\n", flush=True)
    files = data.files()
    fetched = download(files, args.folder, args.mirror)
    write_lines(args.folder / f"NOTICE-{data.name}.txt", [*notice, *sources])
    print(f"{args.folder} has all {len(files)} files; {fetched} were fetched now.")
