"""Monte Carlo tree search, which is how `search` plays."""
