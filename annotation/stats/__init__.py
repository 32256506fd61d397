"""Arrays in, figures out. No Django here."""
