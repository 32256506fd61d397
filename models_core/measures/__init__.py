"""Automatic measures. Each comes with a signature of its settings."""
