"""Handing blind tasks to labelers, and keeping their answers."""
