"""The settings that every question shares."""

from dataclasses import dataclass

DEFAULT_FAIR_WITHIN = 0.05  # how far a seat may be from its fair share, relative to that share


@dataclass(frozen=True)
class Settings:
    """The work to spend, the seed and the limit of fairness. If `n` is None, the allowance sets the number of games."""

    n: int | None = None
    fixed_games: bool = False  # whether `n` came from the options. That of a study is only the first look of a report
    seed: int = 0
    threads: int | None = None
    effort: float = 1.0
    fair_within: float = DEFAULT_FAIR_WITHIN
    replicates: int = 3  # separately trained players behind each verdict
