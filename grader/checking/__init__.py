"""Step 3: check an answer, and name the cause if it fails."""
