"""Studies that spread their labels, drop systems and stop early, and keep their error rates."""
