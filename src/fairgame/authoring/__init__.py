"""What a rule file is made of, and how one is loaded. Plain Python, no Numba."""
