"""Rejoinder beside other labelling servers, in one run on loopback."""
