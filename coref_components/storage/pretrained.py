"""Finds an encoder or a tokenizer: on the hub, in a folder, or inside a model archive."""

import logging
import os
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from allennlp import _compat
from huggingface_hub import try_to_load_from_cache

from coref_components.common.errors import InputError
from coref_components.common.paths import find_archive

logger = logging.getLogger(__name__)

ENCODER_FOLDER = "encoder"
TOKENIZER_FOLDER = "tokenizer"


@contextmanager
def archive_member(archive: str, name: str) -> Iterator[Path]:
    """A file or folder of an archive, or of a run folder."""
    archive = find_archive(archive)
    if os.path.isdir(archive):
        yield Path(archive, name)
        return
    with tempfile.TemporaryDirectory() as scratch:
        try:
            with tarfile.open(archive) as tar:
                for member in _compat.bounded_members(tar):
                    if member.name.split("/")[0] == name:
                        tar.extract(member, scratch, filter="data")
                    if member.name == name and member.isfile():
                        break
        except (OSError, EOFError, tarfile.TarError) as error:
            raise InputError(f"{archive}: cannot read it as a model archive ({error})") from None
        yield Path(scratch, name)


def is_archive(model_name: str) -> bool:
    model_name = find_archive(model_name)
    if os.path.isfile(model_name):
        return tarfile.is_tarfile(model_name)
    return Path(model_name, "vocabulary").is_dir()


def load(loader: Any, model_name: str, folder: str, **options: Any) -> Any:
    """Calls `loader.from_pretrained`. An archive keeps what it needs under `folder`."""
    try:
        if is_archive(model_name):
            with archive_member(model_name, folder) as path:
                if not path.is_dir():
                    raise OSError(f"the archive has no {folder} folder")
                return loader.from_pretrained(path, trust_remote_code=False, **options)
        if options.get("revision") and not os.path.isdir(model_name):
            # What is pinned never changes, so a cached copy will do. It is loaded as a folder,
            # since AutoModel asks the hub for adapters even with `local_files_only`.
            cached = try_to_load_from_cache(model_name, "config.json", revision=options["revision"])
            if isinstance(cached, str):
                with suppress(OSError, ValueError):  # the weights may not be there yet
                    snapshot = Path(cached).parent
                    return loader.from_pretrained(snapshot, trust_remote_code=False, **options)
            _announce_download(model_name)
        return loader.from_pretrained(model_name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load the {folder} of {model_name}: {error}") from None


@cache
def _announce_download(model_name: str) -> None:
    logger.warning("Downloading the encoder %s from Hugging Face, this once", model_name)


def keep_copy(component: Any, serialization_dir: str | None, folder: str) -> None:
    """Saves a config or tokenizer for the archive. Workers may race, so it appears at once."""
    if serialization_dir is None or Path(serialization_dir, folder).exists():
        return
    os.makedirs(serialization_dir, exist_ok=True)
    scratch = Path(serialization_dir, f".{folder}.{os.getpid()}")
    component.save_pretrained(scratch)
    try:
        scratch.rename(Path(serialization_dir, folder))
    except OSError:
        shutil.rmtree(scratch)
