"""Tools for a course's author: generating stubs, and proving that the checks are good."""
