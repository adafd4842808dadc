"""What the pipeline and the trainer share. Importing it never imports torch."""
