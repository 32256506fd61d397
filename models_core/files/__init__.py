"""Reading a table from a user's file, whatever its format. Every upload and command uses this."""
