"""The runs and measurements behind the docs' figures.

`python -m experiments` does the runs of plan.py, and draws their tables. The studies are commands
of their own, as in `python -m experiments.devices`: devices, ladder, programs, pairs, partners
and reading.
"""
