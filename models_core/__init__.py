"""Dialogue models in PyTorch: text, corpora, networks, search, training and automatic measures.

Usable without Django or Celery. The catalogue, cards, files, corpora, posts and fingerprints
are usable without torch too.
"""
