"""The autograder for Gradescope: the zip to upload, and what it runs there."""
