"""Step 5: show a result record as text or as a web page."""
