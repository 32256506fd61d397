"""All systems on one corpus, with equal epochs. Run as `python -m benchmarks.comparison`."""
