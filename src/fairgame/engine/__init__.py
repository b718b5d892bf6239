"""Runs a game's functions, as machine code or in the interpreter. Both work on the same memory, a `Frame`."""
