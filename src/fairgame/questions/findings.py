"""What a question can find wrong with a game."""

from dataclasses import dataclass

# Worst first. A wrong count comes before all, since it puts every other finding in doubt.
CODES = (
    "exact_mismatch",
    "seat_cannot_win",
    "unfinished_games",
    "formula_mismatch",
    "seat_advantage",
    "role_advantage",
    "dominant_strategy",
    "runaway_leader",
    "no_skill",
    "event_never_happens",
    "option_never_best",
)


@dataclass(frozen=True)
class Finding:
    """A flaw of the rules that were analysed. `example` is a condition that some simulated game meets, if any does."""

    code: str
    keys: tuple[str, ...] = ()  # of the metrics that it is about
    proved: bool = False
    example: str = ""
