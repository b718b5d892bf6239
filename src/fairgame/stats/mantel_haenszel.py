"""The Mantel-Haenszel difference between two groups' shares, stratified."""

from fairgame.arrays import Float64s
from fairgame.stats.intervals import DEFAULT_ALPHA, Estimate, difference, share


def stratified_difference(
    hits: Float64s,
    n: Float64s,
    other_hits: Float64s,
    other_n: Float64s,
    design_effect: float = 1.0,
    alpha: float = DEFAULT_ALPHA,
) -> Estimate:
    """Return the Mantel-Haenszel risk difference, with Newcombe's interval at each group's effective sample size.

    The arrays have one element a stratum. Strata that lack either group are ignored, and with none left there is no
    value.
    """
    has_both = (n > 0) & (other_n > 0)
    if not has_both.any():
        return Estimate()
    weights = (n * other_n)[has_both] / (n + other_n)[has_both]
    weights /= weights.sum()
    groups = []
    for won, size in ((hits[has_both], n[has_both]), (other_hits[has_both], other_n[has_both])):
        effective_n = 1 / float((weights**2 / size).sum()) / design_effect
        groups.append(share(min(max(float(weights @ (won / size)), 0.0), 1.0) * effective_n, effective_n, alpha))
    return difference(groups[0], groups[1])
