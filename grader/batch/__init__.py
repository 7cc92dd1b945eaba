"""Runs many exercises on all cores."""
