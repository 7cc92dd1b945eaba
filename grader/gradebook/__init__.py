"""The way in from nbgrader. Every output folder's nbgrader_config.py imports `hooks` by this name."""
