"""MTMSN (Hu et al., 2019), the black-box baseline: a head for each type of answer, no programs.

Shapes: those of `encoding`, but L = Q + T; D derivations of an answer, C candidate expressions.
"""
