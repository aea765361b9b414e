"""The parts of a model: the encoder, and a folder for each interface."""
