"""Runs fastcoref, from PyPI, in an environment of its own."""

import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

from coref_components.document import Span

_HERE = Path(__file__).resolve().parent


def peer_python() -> Path:
    """The interpreter of fastcoref's environment, which is installed if it does not exist.

    FASTCOREF_ENV names its folder; the default is .venv-fastcoref in the clone.
    """
    folder = Path(os.environ.get("FASTCOREF_ENV", _HERE.parent / ".venv-fastcoref"))
    python = folder / "bin" / "python"
    if not any(folder.glob("lib/*/site-packages/fastcoref")):
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        # The same torch as ours; fastcoref does not run on transformers 5.
        for packages in (
            [f"torch=={version('torch').split('+')[0]}"],
            ["fastcoref==2.1.6", "transformers<5"],
        ):
            subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python


def call_peer(function: str, **arguments: Any) -> Any:
    """Calls a function of fastcoref_side.py in a new process. Arguments and result go as JSON."""
    result = subprocess.run(
        [peer_python(), _HERE / "fastcoref_side.py", function],
        input=json.dumps(arguments, default=str),
        capture_output=True,
        text=True,
    )
    if result.returncode:
        raise SystemExit(f"fastcoref failed:\n{result.stderr[-3000:]}")
    return json.loads(result.stdout.splitlines()[-1])


def in_words(theirs: dict[str, Any]) -> set[frozenset[Span]]:
    """Their clusters as ours are output: no span on a special piece, and each word span once."""
    owner: dict[Span, int] = {}
    spans = sorted((span, n) for n, cluster in enumerate(theirs["clusters"]) for span in cluster)
    for (start, end), number in spans:
        words = (theirs["word_of"][start], theirs["word_of"][end])
        if None not in words:
            owner.setdefault(words, number)
    clusters = (frozenset(s for s in owner if owner[s] == number) for number in set(owner.values()))
    return {cluster for cluster in clusters if len(cluster) > 1}
