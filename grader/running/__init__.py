"""Step 2: run learner code in a supervised child process. Only data crosses the boundary."""
