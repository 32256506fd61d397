"""Trying the systems live, and looking into their mechanisms."""
