"""Reads and writes for where the ORM's own work would cost more than the database's."""
