"""The module network. Probabilities are logarithms throughout.

Shapes: those of `encoding`; n calls of one module, S steps of the parser.
"""
