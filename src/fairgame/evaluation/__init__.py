"""Solves or simulates a match within an allowance of work, and defines the evidence and studies that questions read."""
