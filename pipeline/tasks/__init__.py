"""The Luigi tasks: thin shells that name settings, inputs and outputs."""
