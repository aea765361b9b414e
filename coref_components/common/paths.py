"""Where the shipped configs, the sample corpus and the default model are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has them inside the package, and a checkout beside it.
TEMPLATES = (
    _PACKAGE if (_PACKAGE / "training_config").is_dir() else _PACKAGE.parent
) / "training_config"
SAMPLE = TEMPLATES / "sample" / "demonstration_train.jsonl"
DEFAULT_MODEL = _PACKAGE / "default_model.tar.gz"


def find_archive(name: str) -> str:
    """`default` is the model in the package, unless the working folder has a model of that name."""
    if name != "default" or Path(name).is_file() or Path(name, "config.json").is_file():
        return name
    return str(DEFAULT_MODEL)
