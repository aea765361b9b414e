"""From `Document`s to batches of word pieces."""
