"""Step 1: find submissions and cut each into the statements that one exercise needs. Nothing is run."""
