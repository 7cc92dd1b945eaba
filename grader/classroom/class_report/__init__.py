"""The class report: how the class did, what to teach again, and what needs the instructor."""
