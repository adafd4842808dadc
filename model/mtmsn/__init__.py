"""MTMSN (Hu et al., 2019), the black-box baseline: a head for each type of answer, no programs.

Shapes: N questions, Q question wordpieces, T passage wordpieces, L = Q + T, H the encoder's width,
K numbers in the passage, D derivations of an answer, C candidate expressions.
"""
