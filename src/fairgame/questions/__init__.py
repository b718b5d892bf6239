"""The questions that a designer asks: a folder for each, listed in `registry`."""
