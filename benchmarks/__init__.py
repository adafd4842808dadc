"""Benchmarks. Each prints ratios from one run; none is a test."""
