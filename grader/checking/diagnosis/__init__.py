"""Names the cause of a failure, in a beginner's words. Where the cause is not clear, says only what was seen."""
