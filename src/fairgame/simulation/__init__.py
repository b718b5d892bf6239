"""Plays many games, and sums up what happened."""
