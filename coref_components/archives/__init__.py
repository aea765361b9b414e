"""From a model's name, path or config to a predictor."""

from coref_components.archives.opening import load_predictor, read_archived_config

__all__ = ["load_predictor", "read_archived_config"]
