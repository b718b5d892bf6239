"""Monte Carlo simulation: plays many games of a match, on threads or a cluster, and tallies what happened."""
