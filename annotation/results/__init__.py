"""From labels, in the database or in a file, to figures, tables and exports."""
