"""Runs a game's functions as plain Python, on the memory that machine code uses."""
