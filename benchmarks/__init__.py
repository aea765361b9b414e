"""Measures the figures in docs/. Run `python -m benchmarks --help` in a clone."""
