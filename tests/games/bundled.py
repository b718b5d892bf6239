"""The bundled games as matches, which share their compiled code among the tests."""

import functools

import pytest

import fairgame as fg
from fairgame.authoring.loading import bundled_names
from fairgame.engine.engine import Program
from fairgame.players.match import Match

VARIANTS = [(name, one) for name in bundled_names() for one in (None, *fg.load(name).variants)]
SMALL = {"conquest": {"size": 3, "points": 2, "zones": 1}}  # for tests that need many whole games of a very long one
SMALL["dead_weight"] = {"track": 15, "team_share": 10}  # on the whole track, two random runners mostly lock up
SMALL["master_chef"] = {  # only the cooking: every block is the supermarket, and the cards are dealt
    "players": 2,
    "goal": 1,
    "board": (-1,),
    "trading": False,
    "first_recipes": 42,
    "first_ingredients": 80,
}


@functools.cache
def program(name):
    return Program(fg.load(name))


def small(name):
    return Match(program(name)).replace(changes=SMALL.get(name, {}))


def at_each_count(match):
    rule = match.game.rules.__rules__.get("players")
    if rule is None:
        return [match]
    counts = range(rule.min or rule.default, (rule.max or rule.default) + 1)
    return [match.replace(changes={"players": n}) for n in counts]


def case(*values, slow):
    return pytest.param(*values, marks=pytest.mark.slow if slow else ())
