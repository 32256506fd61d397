"""The encoder, diverter, filter and decoder. Equation numbers are those of the ERM paper.

Shapes: B posts, R rows (a post under one mechanism), M mechanisms, T steps, N tokens,
E embedding, H hidden size, V vocabulary.
"""
