"""What every layer needs: errors, limits, option checks, paths and files."""
