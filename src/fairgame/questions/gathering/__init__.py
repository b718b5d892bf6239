"""Gathers exact values and played games for a match, within a budget of work."""
