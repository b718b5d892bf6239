"""The exact solver: builds the graph of every state that a match can reach, and computes metrics and best play on it.

`solution.solve` is the entry point. `explorer` builds a `Graph`: `branches` runs the steps, and `graph_builder` turns
them into edges. If a seat has open choices, `best_play` settles them by `minimax`, or by `cfr` in a game with secrets.
What is left is a `MarkovChain`, from which `metric_reader` computes each metric with an error bound.
"""
