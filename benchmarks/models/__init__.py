"""Decoding and training beside OpenNMT-py. Run as `python -m benchmarks.models`."""
