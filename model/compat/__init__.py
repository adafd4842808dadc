"""What only old runs and old names need. Nothing here changes what a new run does."""
