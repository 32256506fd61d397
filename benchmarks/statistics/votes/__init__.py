"""Simulated votes on pairs with known truth. Run as `python -m benchmarks.statistics.votes`."""
