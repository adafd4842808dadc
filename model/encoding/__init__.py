"""Text to vectors, for any network.

Shapes: B packs, T passage wordpieces, N questions, Q question wordpieces, H the encoder's width,
L the tokens of a whole batch, K number or date wordpieces.
"""
