"""Campaigns with their posts, systems, responses and people."""
