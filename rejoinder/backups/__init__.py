"""Backups. One is a SQLite home in a zip file, whichever database it came from."""
