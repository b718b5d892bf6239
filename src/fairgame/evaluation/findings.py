"""`Finding`: a flaw found in a game. The registry of questions lists the codes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """A flaw in the rules. `example` is a `replay --where` condition that some simulated game meets, or is empty."""

    code: str
    keys: tuple[str, ...] = ()  # the metrics that it is about
    proved: bool = False
    example: str = ""
