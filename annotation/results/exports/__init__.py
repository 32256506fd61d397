"""Files to take away. No Django here."""
