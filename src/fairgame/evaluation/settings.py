"""The settings that every question shares."""

from dataclasses import dataclass

FAIR_WITHIN = 0.05


@dataclass(frozen=True)
class Settings:
    """How hard to look, and what counts as fair. With an `n` of None, the allowance decides the number of games."""

    n: int | None = None
    seed: int = 0
    threads: int | None = None
    effort: float = 1.0
    fair_within: float = FAIR_WITHIN
