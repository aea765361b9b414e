"""Fetches files, and keeps only those whose hash is right."""

import hashlib
import time
from collections.abc import Sequence
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import urlopen

from tqdm import tqdm

from coref_components.common.errors import InputError
from coref_components.common.files import replacing
from coref_components.downloads.catalogue import File

GITHUB = "https://raw.githubusercontent.com"
_PAUSES = (0.5, 2.0)  # seconds before each further attempt
_TIMEOUT = 30
_MAX_BYTES = 64 << 20  # far above any listed file


def download(files: Sequence[File], folder: Path, server: str = GITHUB) -> int:
    """Returns how many files it fetched. Those already there are checked, and never replaced."""
    if not server.startswith(("https://", "http://")):
        raise InputError(f"{server} is no http or https address")
    try:
        missing = [file for file in files if not _is_there(file, folder)]
        for file in tqdm(missing, unit="file", leave=False):
            url = f"{server.rstrip('/')}/{quote(file.remote)}"
            data = _fetch(url)
            if hashlib.sha256(data).hexdigest() != file.sha256:
                raise InputError(f"{url}: the SHA-256 is not the expected one, so it was not kept")
            with replacing(folder / file.local) as scratch:
                scratch.write_bytes(data)
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror}") from None
    return len(missing)


def _is_there(file: File, folder: Path) -> bool:
    path = folder / file.local
    if path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() != file.sha256:
        raise InputError(f"{path} exists and differs from the published file; move it away")
    return path.exists()


def _fetch(url: str) -> bytes:
    pauses = list(_PAUSES)
    while True:
        try:
            with urlopen(url, timeout=_TIMEOUT) as response:
                data = response.read(_MAX_BYTES)
                if response.length and len(data) < _MAX_BYTES:
                    raise HTTPException("the connection closed early")
                return data
        except (OSError, HTTPException) as error:
            lasting = isinstance(error, HTTPError) and error.code < 500 and error.code != 429
            if lasting or not pauses:
                raise InputError(
                    f"{url}: {error}. Finished files are kept; run the command again to go on"
                ) from None
        time.sleep(pauses.pop(0))
