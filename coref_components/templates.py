"""Where the shipped configs and the sample corpus are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel has them inside the package, and a checkout beside it.
TEMPLATES = (
    _PACKAGE if (_PACKAGE / "training_config").is_dir() else _PACKAGE.parent
) / "training_config"
SAMPLE = TEMPLATES / "sample" / "demonstration_train.jsonl"
