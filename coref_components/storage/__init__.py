"""What a model archive holds: the encoder's files, the weights and the format version."""
