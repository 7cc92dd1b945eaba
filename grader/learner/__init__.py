"""The learner's side: their files, their progress, and checks that stay warm."""
