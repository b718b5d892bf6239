"""Turns translated functions into LLVM code with Numba. Imported only when the cache has no answer."""
