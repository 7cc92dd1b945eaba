"""What checks are written in: each assertion passes, or raises a failure that says what was seen."""
