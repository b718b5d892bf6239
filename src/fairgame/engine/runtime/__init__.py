"""The table's calls and the loop of a game, written once. The interpreter runs these functions as they stand, and
machine code runs them compiled, where a `raise` only returns a status.
"""
