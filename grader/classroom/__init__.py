"""A term's records: from a download to the gradebook, and from there to uploads and the class report."""
