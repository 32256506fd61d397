"""The results of a study that may stop early or drop systems."""
