"""Solves or simulates a match within an allowance of work, and holds what every question reads: evidence, studies."""
