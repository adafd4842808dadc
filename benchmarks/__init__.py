"""The measurements behind the docs' figures. Each prints JSON; none is a test."""
