"""Pig with more games, or more states, against itself."""

import statistics
from collections.abc import Callable
from functools import partial

import fairgame as fg
from benchmarks.measuring import ROUNDS, Ratio, one_core, peak_megabytes, seconds_of

GOALS = (80, 173)  # at random, the second has ten times the states of the first


def measure(scale: float) -> dict[str, Ratio]:
    few, many = int(1e6 * scale), int(1e8 * scale)
    peak_megabytes("simulate", "pig", "-n", many // 10)  # compiles, which is left out on both sides
    small, large = (peak_megabytes("simulate", "pig", "-n", games) for games in (few, many))
    memory = Ratio(large / small, f"{large:.0f} MB for {many:,} games against {small:.0f} MB for {few:,}", most=1.05)
    with one_core():
        quick, slow = _medians(fg.simulate, [{"n": games, "threads": 1} for games in (few, 10 * few)])
    games = Ratio(slow / quick, f"{slow:.2f} s for {10 * few:,} games against {quick:.2f} s for {few:,}", most=11)
    return {"memory for 100 times the games": memory, "time for 10 times the games": games, **_states()}


def _states() -> dict[str, Ratio]:
    options = {"play": "random", "metric": "win.seat1", "states": "10M"}
    few, many = (fg.solve("pig", rules={"goal": goal}, **options).states for goal in GOALS)
    with one_core():
        quick, slow = _medians(fg.solve, [{"rules": {"goal": goal}, **options} for goal in GOALS])
    words = [word for name, value in options.items() for word in (f"--{name}", value)]
    small, large = (peak_megabytes("solve", "pig", "--set", f"goal={goal}", *words) for goal in GOALS)
    details = f"{slow:.2f} s for {many:,} states against {quick:.2f} s for {few:,}"
    each = (large - small) * 2**20 / (many - few)
    return {
        "time for 10 times the states": Ratio(slow / quick * 10 * few / many, details, most=11),
        "bytes a state, over 150": Ratio(
            each / 150, f"{each:.0f} bytes: {large:.0f} MB against {small:.0f} MB", most=1
        ),
    }


def _medians(question: Callable[..., object], sizes: list[dict[str, object]]) -> list[float]:
    """Time the sizes in turn, so that a machine's changing speed touches all."""
    rounds = [[seconds_of(partial(question, "pig", **options)) for options in sizes] for _ in range(ROUNDS)]
    return [statistics.median(seconds) for seconds in zip(*rounds, strict=True)]
