"""Other libraries' weights, as model archives."""
