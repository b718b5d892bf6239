"""Confidence intervals, hypothesis tests and power. Knows nothing of games."""
