"""The history of each assignment, and the grades that follow from it."""
