"""What goes back out: grades for upload, feedback, and the autograder for Gradescope."""
