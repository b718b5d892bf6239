"""The `Table` and `Ask` protocols: what a step and a strategy may call. The engine implements them."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, Protocol, TypeVar, overload

from fairgame.authoring.parts import Decision, Event, Role
from fairgame.authoring.state import Floats, Ints

E = TypeVar("E", bound=IntEnum)


class RandomSource(Protocol):
    """The random draws that both a step and a strategy may make."""

    def pick(self, weights: int | Ints | Sequence[int], /) -> int:
        """Return one of `0..n-1`: evenly, or in proportion to whole-number weights."""

    def chance(self, k: float, n: int = ..., /) -> bool:
        """Return True `k` times in `n`, or with probability `k`."""


class Table(RandomSource, Protocol):
    """All chance, all choices and the end of the game go through the table."""

    @property
    def seat(self) -> int:
        """Whose turn it is, from 0."""

    def roll(self, sides: int) -> int:
        """Return one of `1..sides`."""

    def dice(self, n: int, sides: int | Ints | Sequence[int]) -> Ints:
        """Return `n` dice, sorted from low to high. With weights for `sides`, as `pick` takes, faces count from 0."""

    def draw(self, counts: Ints) -> int:
        """Pick in proportion to `counts`, and take that one out."""

    def deal(self, source: Ints, target: Ints, n: int = 1, reshuffle: Ints | None = None) -> int:
        """Move `n` cards at random between two arrays of counts, and return how many it moved.

        When `source` runs out, the counts of `reshuffle` move into it first. With none left, it stops.
        """

    def shuffle(self, array: Ints | Floats) -> None:
        """Shuffle evenly, in place."""

    @overload
    def choose(self, decision: type[E], seat: int = ..., *, among: Any = ..., otherwise: E | None = None) -> E: ...
    @overload
    def choose(self, decision: Any, seat: int = ..., *, among: Any = ..., otherwise: int | None = None) -> int: ...
    def choose(self, decision: Any, seat: int = ..., *, among: Any = ..., otherwise: int | None = None) -> int:
        """Ask a seat's player to choose among all the options, or `among` those whose cells are not 0."""

    def offer(self, option: int, when: object = True) -> None:
        """Make an option legal for the next `choose_offered`."""

    @overload
    def choose_offered(self, decision: type[E], seat: int = ..., otherwise: E | None = None) -> E: ...
    @overload
    def choose_offered(self, decision: Any, seat: int = ..., otherwise: int | None = None) -> int: ...
    def choose_offered(self, decision: Any, seat: int = ..., otherwise: int | None = None) -> int:
        """Ask among the options offered, and clear them. With none, return `otherwise`."""

    def note(self, event: Event, value: float = 1, label: int = 0, seat: int = ...) -> None:
        """Count an event: a try that hit or missed, or an amount."""

    def assign(self, role: Role, seat: int, label: int) -> None:
        """Say which faction, say, that seat plays."""

    def end_turn(self, seat: int = ...) -> None:
        """Pass play at once to the next seat, or to the one named."""

    def eliminate(self, seat: int) -> None:
        """Take a seat out of the rotation."""

    def playing(self, seat: int) -> bool:
        """Say whether a seat is still in."""

    def win(self, seat: int) -> None:
        """End the game after this step, with that seat among the winners."""

    def end(self, scores: Ints | Floats | Sequence[float] = ..., *tiebreaks: Ints | Floats | Sequence[float]) -> None:
        """End the game after this step: with no winner, or won by the highest score. Later rows break ties."""

    def score(self, seat: int, points: float) -> None:
        """Record a final score, without deciding the winner."""


class Ask(RandomSource, Protocol):
    """The decision that a strategy is asked to make."""

    @property
    def seat(self) -> int:
        """The seat that decides, from 0."""

    def about(self, decision: type[IntEnum] | Decision) -> bool:
        """Say whether this is that decision."""

    def legal(self, option: int) -> bool:
        """Say whether an option may be chosen now."""

    def random(self) -> Any:
        """Return any legal option, evenly."""
