"""Simulated studies with known truth. Run as `python -m benchmarks.statistics`."""
