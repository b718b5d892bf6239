"""Source-to-source translation of a game's functions into the subset of Python that Numba compiles well.

`Rewriter` drives the passes and collects the results in a `Unit`. Every generated node keeps the line number of the
code that it replaces, so errors point at the designer's own line. Nothing here imports Numba.

A stand-in is one of our own functions that is compiled in place of a built-in or NumPy function. Its guards are
`assert` statements. A failed guard raises `_Stop`, which halts machine code so that the interpreter can replay the game
and explain the error.

Generated code uses names that start with an underscore. Those that it does not define, such as `_Stop`, `_NEVER`,
`_alike` and `_cells`, are supplied by `engine.compiler`.
"""
