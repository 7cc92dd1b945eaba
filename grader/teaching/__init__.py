"""The instructor's runs: from attempts to the gradebook, and from there to the class report."""
