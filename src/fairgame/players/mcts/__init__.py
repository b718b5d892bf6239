"""Monte Carlo tree search (MCTS), which makes the choices of the `search` player."""
