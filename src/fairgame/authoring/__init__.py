"""The classes and declarations that a rule file is written with, and its loader. Plain Python, with no Numba."""
