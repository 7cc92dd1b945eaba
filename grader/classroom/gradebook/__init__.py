"""The output folder as an nbgrader course: marks, deadlines, and the final grade."""
