"""Labelling and filling while processes are killed and frozen, and an audit afterwards."""
