"""The tensorgrade engine: read a submission, run it confined, check it, record the result, report it."""
