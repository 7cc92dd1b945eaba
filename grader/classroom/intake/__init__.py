"""Step 0: from downloads, archives and rosters to one submission for each student."""
