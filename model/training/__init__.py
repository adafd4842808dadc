"""Examples, batches, the loop and its checkpoints."""
