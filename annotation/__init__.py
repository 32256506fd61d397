"""The Django side, one sub-package a topic. Each imports only from those below it."""
