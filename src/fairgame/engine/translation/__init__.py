"""Reads a game's functions and rewrites them, keeping their line numbers. Needs no Numba."""
