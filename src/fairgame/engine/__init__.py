"""Runs a game's functions: as machine code, or in the interpreter on the same memory."""
