"""A finding: something that is wrong with a game. The registry of questions lists the codes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """A flaw of the rules that were analysed. `example` is a condition that some simulated game meets, if any does."""

    code: str
    keys: tuple[str, ...] = ()  # of the metrics that it is about
    proved: bool = False
    example: str = ""
