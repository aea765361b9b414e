"""Layers and tensor functions that know nothing of any one method."""
