"""What a version, a difference between two, or a planned run looks like to a person."""
