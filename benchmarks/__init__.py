"""Ratios against peers, each measured within one run."""
