"""Intervals, tests and power. Knows nothing of games."""
