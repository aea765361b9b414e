"""The Python interface: `load`, and the results of `predict` and `stream`."""
