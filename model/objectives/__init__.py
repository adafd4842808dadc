"""What the module network learns from: examples, and the terms of its loss."""
