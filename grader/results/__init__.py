"""Step 4: the versioned result record, and the output folder that keeps it."""
