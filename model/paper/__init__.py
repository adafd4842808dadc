"""The parts that only the published network has. Shapes are those of `nmn`."""
