"""A campaign's scorers: those that were uploaded, and language models that judge it."""
