"""The difference between two groups' shares, within strata."""

from fairgame.arrays import Float64s
from fairgame.stats.intervals import USUAL, Estimate, difference, share


def stratified_difference(
    hits: Float64s,
    n: Float64s,
    other_hits: Float64s,
    other_n: Float64s,
    design_effect: float = 1.0,
    alpha: float = USUAL,
) -> Estimate:
    """Mantel and Haenszel's weighted difference, with Newcombe's interval at each group's effective size.

    Strata that lack either group say nothing, and with none left there is no value.
    """
    both = (n > 0) & (other_n > 0)
    if not both.any():
        return Estimate()
    weights = (n * other_n)[both] / (n + other_n)[both]
    weights /= weights.sum()
    groups = []
    for won, size in ((hits[both], n[both]), (other_hits[both], other_n[both])):
        effective = 1 / float((weights**2 / size).sum()) / design_effect
        groups.append(share(min(max(float(weights @ (won / size)), 0.0), 1.0) * effective, effective, alpha))
    return difference(groups[0], groups[1])
