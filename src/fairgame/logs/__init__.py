"""Reads logs of plays as people and other simulators keep them. Knows no rule file."""
