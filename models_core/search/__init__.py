"""The one beam search, over many posts and mechanisms at once.

Shapes: S searches, N live hypotheses, V vocabulary.
"""
