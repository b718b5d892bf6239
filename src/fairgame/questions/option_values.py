"""Parses and validates option values, given either as Python objects or as command-line text."""

import os
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from fairgame.authoring import values
from fairgame.authoring.game import Game
from fairgame.authoring.loading import load
from fairgame.authoring.metrics import Metric
from fairgame.authoring.rules import Rules, rule_values
from fairgame.engine.engine import Program
from fairgame.errors import InputError
from fairgame.exact.best_play import best_policy
from fairgame.players.match import Match
from fairgame.players.network.policy import Policy
from fairgame.players.player import Play
from fairgame.questions.options import AnyGame, Count, Names, RuleChanges

MAX_GAMES = 10**13
MAX_THREADS = 1024
MAX_SEED = 2**64 - 1
SUFFIX_MULTIPLIERS = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}
_COUNT = re.compile(r"([-+]?(?:\d{1,3}(?:,\d{3})+|\d+(?:_\d+)*)(?:\.\d+)?(?:e\+?\d{1,2})?) ?([kmbg]?)")


def read_match(
    game: AnyGame, variant: Names = None, rules: RuleChanges = None, play: Play = None, rotate: object = False
) -> Match:
    """Return the match that these options name, with a program of its own."""
    if not isinstance(game, Game | str | os.PathLike):
        raise InputError(f"The game must be a bundled name, the path of a rule file or an fg.Game, not {game!r}.")
    rotating = values.read(bool, rotate or False, "rotate")
    program = Program(load(game))
    return Match(
        program, read_names(variant), read_changes(rules), read_plays(play), rotating, best_policy, learned_policy
    )


def read_names(given: Any) -> list[str]:
    """Return the value of a repeatable option as a list of strings."""
    return [str(one) for one in _as_list(given)]


def read_plays(play: Any) -> list[str] | None:
    """Return the text of each play, or None for the default. A strategy's function stands for its name."""
    return [str(getattr(one, "__name__", one)) for one in _as_list(play)] or None


def read_changes(rules: RuleChanges) -> list[tuple[str, object]]:
    """Return rule changes in order, from a mapping, a set of rules, or texts like `goal=50`."""
    if isinstance(rules, Rules):
        rules = rule_values(rules)
    if isinstance(rules, Mapping):
        return list(rules.items())
    changes: list[tuple[str, object]] = []
    for text in read_names(rules):
        name, equals, value = text.partition("=")
        if not equals or not name.strip():
            raise InputError(f'Cannot read the rule change "{text}". Write it as rule=value, with no spaces.')
        changes.append((name.strip(), value.strip()))
    return changes


def read_metrics(match: Match, metric: Names) -> list[Metric]:
    """Return the metrics that were asked for, once each and in order. `[*]` stands for every label."""
    return list(dict.fromkeys(found for key in read_names(metric) for found in match.catalogue.expand(key)))


def read_count(given: Count, what: str, least: int = 1, most: int = MAX_GAMES) -> int:
    """Return a whole number, which may be typed `1000000`, `1e6`, `1_000_000`, `1,000,000` or `1M`."""
    found = _COUNT.fullmatch(str(given).strip().lower())
    number = Decimal(found[1].replace(",", "")) * SUFFIX_MULTIPLIERS[found[2]] if found else None
    if number is None or number != int(number):
        raise InputError(f'{what} takes a whole number, like 5000, 1e6 or 2M, not "{given}".')
    if not least <= number <= most:
        bound = f"at least {least:,}" if number < least else f"at most {most:,}"
        raise InputError(f"{what} must be {bound}, not {given}.")
    return int(number)


def read_games(n: Count | None, least: int = 1, most: int = MAX_GAMES) -> int | None:
    """Return the number of games, or None to leave it to fairgame."""
    return None if n is None else read_count(n, "The number of games (-n)", least, most)


def read_seed(seed: Count | None) -> int:
    """Return the seed, which is 0 by default."""
    return 0 if seed is None else read_count(seed, "The seed", 0, MAX_SEED)


def read_threads(threads: Count | None) -> int | None:
    """Return the number of threads, or None for one per core."""
    return None if threads is None else read_count(threads, "The number of threads", most=MAX_THREADS)


def _as_list(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def learned_policy(match: Match, effort: float, seed: int) -> Policy:
    """Return a policy of `learned`. The trainer loads only when needed, since SciPy's matrices are slow to import."""
    from fairgame.learning.trainer import trained_player

    return trained_player(match, effort, seed).policy
