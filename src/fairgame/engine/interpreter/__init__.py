"""The interpreter: runs a game's functions as plain Python, on the same memory that machine code uses.

It plays the games that cannot be compiled, and replays a game that a guard has stopped in order to explain the error.
"""
