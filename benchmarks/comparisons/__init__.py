"""One module a comparison. Each has `measure(scale) -> Ratio`, and the runner finds it by itself."""
