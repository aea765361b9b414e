"""The output folder of a job. A shard is done once its part is there, and a part appears whole."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from coref_components.batch_jobs.worker import Output, Settings
from coref_components.common.errors import InputError
from coref_components.common.files import write_lines
from coref_components.common.paths import find_archive

_PART = re.compile(r"part-(\d+)\.jsonl")
_SAMPLE_BYTES = 1 << 20


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.errors = path / "errors.jsonl"
        self._state = path / ".job"

    @contextmanager
    def claimed(self, job: dict[str, Any]) -> Iterator[None]:
        """Holds the folder for one process, and for the `job` that it was first used for."""
        try:
            self._state.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self._state / "lock").acquire(timeout=0)
        except Timeout:
            raise InputError(f"{self.path}: another coref-batch is writing there") from None
        except OSError as error:
            raise InputError(f"{self.path}: cannot write there ({error.strerror})") from None
        with lock:
            self._check_same(job)
            for scratch in self.path.glob(".part-*.tmp"):
                (shutil.rmtree if scratch.is_dir() else Path.unlink)(scratch)
            yield

    def done(self) -> set[int]:
        return {
            int(match[1]) for file in self.path.iterdir() if (match := _PART.fullmatch(file.name))
        }

    def write(self, output: Output) -> None:
        name = f"{output.number:06d}.jsonl"
        if output.errors:
            write_lines(self._state / f"errors-{name}", output.errors)
        write_lines(self.path / f"part-{name}", output.lines)

    def gather_errors(self) -> int:
        """Writes the error file, from this run and earlier ones. Returns the number of errors."""

        def lines() -> Iterator[str]:
            for path in sorted(self._state.glob("errors-*.jsonl")):
                with path.open(encoding="utf-8", newline="\n") as file:
                    yield from (line.removesuffix("\n") for line in file)

        if total := sum(1 for _ in lines()):
            write_lines(self.errors, lines())
        return total

    def _check_same(self, job: dict[str, Any]) -> None:
        record = self._state / "job.json"
        if not self.done():
            for stale in self._state.glob("errors-*.jsonl"):
                stale.unlink()
            write_lines(record, [json.dumps(job)])
        earlier = json.loads(record.read_text()) if record.exists() else {}
        if changed := [key for key in job if earlier.get(key, ...) != job[key]]:
            raise InputError(
                f"{self.path} holds parts of a job with another {changed[0].replace('_', ' ')}; "
                "use a new folder"
            )


def describe_job(settings: Settings, files: Sequence[Path], shard_size: int) -> dict[str, Any]:
    """All that decides the output. Files count by content, so they may move between runs."""
    model = Path(find_archive(settings.model))
    stored = [model / "config.json", model / "best.th", model / "weights.th", model]
    return {"input": list(map(_fingerprint, files)), "shard_size": shard_size} | (
        asdict(settings)
        | {"model": [_fingerprint(path) for path in stored if path.is_file()] or settings.model}
    )


def _fingerprint(path: Path) -> str:
    """From the size and both ends, which is quick for a file of any size."""
    size = path.stat().st_size
    with path.open("rb") as file:
        start = file.read(_SAMPLE_BYTES)
        file.seek(max(size - _SAMPLE_BYTES, 0))
        return f"{size}:{hashlib.sha256(start + file.read()).hexdigest()}"
