"""The network. Probabilities are logarithms throughout.

Shapes: B packs, T passage wordpieces, N questions, Q question wordpieces, H the encoder's width,
n calls of one module, K number or date wordpieces.
"""
