"""The output folder as an nbgrader course: a copy of the grades for formgrader, and a way in for its marks."""
