"""People who sign in with a password. Labelers need no account: see `campaigns.labelers`."""
