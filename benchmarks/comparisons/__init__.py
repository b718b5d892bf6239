"""One module a comparison. Its `measure(scale)` returns a `Ratio`, or several by name. The runner finds it."""
