"""Every question, in the order of `--help` and of a report's sections, with its findings and its allowances.

A question is a folder beside this file. If it has a command, its `__init__` declares `COMMAND`, and its `command`
module has the public function of that name. If it is part of a report, its `section` module has `SECTION`.
Those are imported only when they are needed, so `--help` loads no NumPy.
"""

import importlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import ModuleType

from fairgame.evaluation.allowance import BEST_PLAY_SECONDS, Allowance, Allowances, pooled


@dataclass(frozen=True)
class Question:
    """A question's folder, and the allowances of its `command` and of its `section`. None means that it has none.

    `findings` has each code that it can find, with a rank: a report lists the lowest first.
    """

    name: str
    command: Allowances | None = None
    section: Allowances | None = None
    findings: Mapping[str, int] = field(default_factory=dict)

    def module(self, name: str = "") -> ModuleType:
        """Import the question's package, or a module in it."""
        return importlib.import_module(f"fairgame.questions.{self.name}.{name}".rstrip("."))


def main(seconds: float) -> Allowance:
    """For the match that was asked about, which gets all its games even if it is solved."""
    return pooled(seconds, best_play=BEST_PLAY_SECONDS, exact_n=True, games_if_solved=None)


def side(seconds: float) -> Allowance:
    """For other matches, which are left out if they do not fit."""
    return pooled(seconds, optional=True)


def named(seconds: float) -> Allowance:
    """For other matches that a study names, which are never left out."""
    return pooled(seconds, best_play=BEST_PLAY_SECONDS, exact_n=True)


def payoffs(seconds: float) -> Allowance:
    """For many like matches, of which only each player's payoff is wanted."""
    return pooled(seconds, optional=True, max_games=200_000, min_games=100, patience=1)


def sequential(solving: float, playing: float, max_games: int = 1_000_000) -> Allowance:
    """For games that are doubled until a test is decided. Best play gets all that the solver can do."""
    return Allowance(solving=solving, playing=playing, max_games=max_games, best_play=math.inf)


def point(seconds: float, max_games: int, exact_n: bool, patience: int | None = None) -> Allowance:
    """For one set of values. If it is solved, a few games only show whether an event's rate is a chance."""
    return Allowance(
        solving=seconds,
        playing=seconds,
        best_play=BEST_PLAY_SECONDS,
        max_games=max_games,
        games_if_solved=500,
        exact_n=exact_n,
        patience=patience,
    )


def ladder(seconds: float) -> Allowances:
    """For the levels of play. Once `best` has answered the question, the others get less."""
    return {
        "random": pooled(0.25 * seconds),
        "best_table": pooled(0.1 * seconds, best_play=BEST_PLAY_SECONDS),
        "best_reply": Allowance(solving=0.5 * seconds),
        "levels": pooled(0.8 * seconds),
        "levels_beside_best": pooled(1.8),
        "further": pooled(0.4 * seconds),
    }


def watching(seconds: float) -> Allowance:
    """For win chances, from a solution or from playouts."""
    return Allowance(solving=seconds / 2, playing=seconds, best_play=BEST_PLAY_SECONDS, max_games=1000)


def pricing(seconds: float) -> dict[str, Allowance]:
    """For the screen of all cards, the experiments on the suspects, and each trial of new costs."""
    return {
        "screen": Allowance(playing=seconds, max_games=500_000),
        "confirm": Allowance(playing=0.8 * seconds, max_games=500_000),
        "confirm_again": Allowance(playing=3 * seconds, max_games=500_000),
        "costs": Allowance(playing=0.12 * seconds, max_games=100_000),
        "exact": Allowance(solving=seconds, best_play=BEST_PLAY_SECONDS, optional=True),
    }


QUESTIONS = (
    Question("new", command={}),
    Question("list", command={}),
    Question(
        "report",
        command={
            "main": main(5.0),
            "quick": pooled(0.8, best_play=BEST_PLAY_SECONDS),
            "settling": Allowance(playing=20.0, max_games=10_000_000, max_players=6),
        },
    ),
    Question("simulate", command={"exact": Allowance(solving=3.0)}),
    Question("solve", command={}),
    Question(
        "compare",
        command={
            "any": sequential(6.0, 4.0),
            "wins": sequential(6.0, 15.0, 2_000_000),
            "contests": Allowance(playing=1.0, max_games=20_000),
            "trained": Allowance(playing=1.0, max_games=100_000, best_play=math.inf),  # for each player and side
        },
    ),
    Question(
        "check",
        command={
            "any": sequential(3.0, 0.7),
            "wins": sequential(3.0, 20.0),
            "beyond_baseline": sequential(3.0, 40.0, 10_000_000),
            "target": sequential(3.0, 10.0, 10_000_000),
        },
    ),
    Question("overview", section={}),
    Question("baseline", section={}),
    Question("seats", section={}, findings={"seat_cannot_win": 20, "seat_advantage": 50}),
    Question(
        "good_play",
        section={"contests": Allowance(playing=1.5, max_games=20_000), "main": main(4.0)},
        findings={"play_is_beatable": 65},
    ),
    Question("player_counts", section={"counts": side(4.0)}),
    Question("roles", command={"main": main(10.0)}, section={}, findings={"role_advantage": 60}),
    Question(
        "price",
        command=pricing(9.0) | {"contests": Allowance(playing=1.0, max_games=10_000)},
        section=pricing(4.0),
        findings={"card_too_strong": 45, "card_too_weak": 75},
    ),
    Question("cards", command={"main": main(10.0)}, section={}),
    Question("lengths", section={}, findings={"unfinished_games": 30}),
    Question("events", section={}, findings={"event_never_happens": 100}),
    Question(
        "agreement",
        section={"own_rules": pooled(1.0), "other_rules": side(1.5)},
        findings={"exact_mismatch": 10, "formula_mismatch": 40},  # a wrong count puts every other finding in doubt
    ),
    Question(
        "strategy",
        section={
            "reply": Allowance(solving=2.5),
            "bars": payoffs(2.6),
            "dominance": payoffs(1.2),
            "pairings": payoffs(1.5),
            "replies": payoffs(2.3),
        },
        findings={"dominant_strategy": 70, "option_never_best": 110},
    ),
    Question("skill", command=ladder(12.0), section=ladder(2.6), findings={"no_skill": 90}),
    Question(
        "learn",
        command={
            "against": Allowance(playing=3.0, max_games=40_000),
            "rival": Allowance(playing=1.0, max_games=40_000),
            "curve": Allowance(playing=1.5, max_games=20_000),
            "habits": Allowance(playing=4.0, max_games=40_000),
        },
    ),
    Question(
        "drama",
        command={"games": watching(5.0)},
        section={"games": watching(1.4), "trained": watching(6.0)},
        findings={"runaway_leader": 80},
    ),
    Question(
        "tournament", command={"reply": Allowance(solving=3.0), "pairings": payoffs(8.0), "replies": payoffs(4.5)}
    ),
    Question("choices", command={"best": Allowance(solving=12.0)}),
    Question(
        "restrict",
        command={
            "reply": Allowance(solving=3.0),
            "best": Allowance(solving=12.0),
            "bars": payoffs(10.0),
            "dominance": payoffs(3.0),
        },
    ),
    Question("variants", section={"variants": side(3.5)}),
    Question("remedy", section={"screening": side(3.0), "confirming": named(2.0)}),
    Question("claims", section={"statements": named(3.0)}),
    Question("next_playtest", section={}),
    Question("sweep", command={"all_points": point(10.0, 1_000_000, exact_n=True)}),
    Question(
        "tune",
        command={
            "screening": point(10.0, 100_000, exact_n=False, patience=3),
            "confirming": point(1.5, 2_000_000, exact_n=True),
        },
    ),
    Question("playtests", command={}),
    Question("replay", command={}),
    Question("play", command={}),
)


def question(name: str) -> Question:
    return next(one for one in QUESTIONS if one.name == name)


def commands() -> list[Question]:
    """Return the questions that have a command."""
    return [one for one in QUESTIONS if one.command is not None]


def sections() -> list[Question]:
    """Return the questions that are part of a report."""
    return [one for one in QUESTIONS if one.section is not None]


def finding_codes() -> list[str]:
    """Return the code of every finding, worst first."""
    ranks = {code: rank for one in QUESTIONS for code, rank in one.findings.items()}
    return sorted(ranks, key=ranks.__getitem__)
