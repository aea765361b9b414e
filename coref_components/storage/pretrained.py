"""Finds an encoder or a tokenizer: on the hub, in a folder, or inside a model archive."""

import logging
import os
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from allennlp import _compat
from filelock import FileLock
from huggingface_hub import try_to_load_from_cache
from transformers import PretrainedConfig, PreTrainedTokenizerBase

from coref_components.common.errors import InputError
from coref_components.common.files import replacing
from coref_components.common.paths import find_archive

logger = logging.getLogger(__name__)

ENCODER_FOLDER = "encoder"
TOKENIZER_FOLDER = "tokenizer"
# The unpacked archive whose model is being built. An encoder may stand at any depth of a plugin.
OPEN_ARCHIVE: ContextVar[Path | None] = ContextVar("open_archive", default=None)


@contextmanager
def opening(folder: Path) -> Iterator[None]:
    """Makes the encoders that are built meanwhile take their config from the archive `folder`."""
    token = OPEN_ARCHIVE.set(folder)
    try:
        yield
    finally:
        OPEN_ARCHIVE.reset(token)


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
    """Whether `model_name` is a model archive or a run folder, and not an encoder."""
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
        archive = OPEN_ARCHIVE.get()
        if archive is not None and not Path(model_name).is_relative_to(archive):
            cause = str(error).partition("\n")[0]
            raise InputError(
                f"cannot load the {folder} {model_name}, which the model's adapters need "
                f"({cause}). On a machine that can reach it, `allennlp coref-fetch MODEL "
                "OUT.tar.gz` writes an archive that needs nothing else"
            ) from None
        raise InputError(f"cannot load the {folder} of {model_name}: {error}") from None


@cache
def _announce_download(model_name: str) -> None:
    logger.warning("Downloading the encoder %s from Hugging Face, this once", model_name)


def keep_copy(
    component: PretrainedConfig | PreTrainedTokenizerBase,
    serialization_dir: str | None,
    folder: str,
) -> None:
    """Saves a config or tokenizer for the archive. Workers may race, and the first one writes."""
    if serialization_dir is None:
        return
    target = Path(serialization_dir, folder)
    if target.exists():  # an archive that is being opened may be read-only
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(".copying.lock")):
        if not target.exists():
            with replacing(target) as scratch:
                component.save_pretrained(scratch)
