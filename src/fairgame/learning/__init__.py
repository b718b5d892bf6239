"""Trains the `learned` player by self-play, and hands its policy down to `players`."""
