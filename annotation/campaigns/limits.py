"""Bounds and defaults that the form and the command share. No Django here."""

DEFAULT_OVERLAP = 3
DEFAULT_LEASE_MINUTES = 30

MAX_LEASE_MINUTES = 7 * 24 * 60
MAX_LEVELS = 10  # One key each.
MAX_NAME_LENGTH = 200
MAX_NEW_LABELERS = 1_000
MAX_OVERLAP = 1_000
MAX_RANK = 1_000
