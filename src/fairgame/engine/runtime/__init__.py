"""The calls of `table` and `ask`, and the game loop, shared by machine code and the interpreter.

The interpreter runs these functions as plain Python. Machine code runs them compiled, and there a `raise` only returns
a status. Throughout, `t` is the `Frame` of the game in progress.
"""
