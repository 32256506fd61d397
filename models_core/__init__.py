"""Dialogue models in PyTorch: text, corpora, networks, search and training.

Usable without Django or Celery. Only `checkpoint`, `device`, `generation`, `networks`,
`search` and `training` import torch.
"""
