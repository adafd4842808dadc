"""What only old names need, and old runs, whose behaviour the `paper` preset keeps too."""
