"""The graph of every position that a game can reach, and the values that follow from it."""
