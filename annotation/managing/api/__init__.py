"""The REST API of admins and researchers, and the schema and docs of the whole API."""
