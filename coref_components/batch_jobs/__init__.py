"""Runs a model over a corpus of any size, a shard at a time."""
