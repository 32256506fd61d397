"""Checkpoints that campaigns can use, and the jobs that train them."""
