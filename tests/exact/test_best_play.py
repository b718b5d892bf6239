"""Best play, against enumeration of policies, value iteration, linear programming and known answers."""

import itertools

import numpy as np
import pytest
from brute import GameTree, Table, win_share
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize

import fairgame as fg
from fairgame import BeyondSolver
from fairgame.exact.situations import NodeViewer, reached_situations
from fairgame.exact.solution import solve
from family import rule_files
from kit import RULE_FILES, match, small, written

MAZE = match(RULE_FILES / "maze.py", play="best")
BLUFF = match(RULE_FILES / "bluff.py", play="best")


def visible_fields(viewer, node):
    return {sight.line.name: sight.values[""] for sight in viewer.view(node)[0] if not sight.line.places}


def values(solution, *keys):
    return [solution.estimate(solution.match.catalogue.find(key)).value for key in keys]


def payoff(solution, seat=0):
    """What best maximises, where it plays to win."""
    game = solution.match
    if game.seats == 1 or game.game.cooperative:
        return values(solution, "win")[0]
    wins, draws, endless = values(solution, f"win.seat{seat + 1}", "draw", "unfinished")
    return wins + (draws + endless) / game.seats


@st.composite
def mazes(draw):
    size = draw(st.integers(1, 6))
    place = st.integers(-3, size - 1) | st.integers(0, size - 1)
    sure = place.map(lambda one: [one] * 3)
    ways = draw(st.lists(sure | st.lists(place, min_size=3, max_size=3), min_size=2 * size, max_size=2 * size))
    owners = draw(st.lists(st.integers(0, 1), min_size=size, max_size=size))
    return {
        "players": draw(st.sampled_from([2, 2, 1])),
        "owners": owners,
        "leads": [one for way in ways for one in way],
    }


def maze_value(rules, ways):
    """Seat 1's payoff when each place has a fixed way out. The last three states are the endings."""
    size = len(ways)
    moves = np.diag([0.0] * size + [1.0] * 3)
    for place, way in enumerate(ways):
        for target in rules["leads"][6 * place + 3 * way :][:3]:
            moves[place, target] += 1 / 3
    chances, other = np.linalg.matrix_power(moves, 2**17)[0], 0.5 * (rules["players"] - 1)
    return chances[-1] + other * (1 - chances[-1] - chances[-2])


@settings(max_examples=50)
@given(mazes())
def test_minimax_matches_every_pair_of_policies_where_seats_can_stall(rules):
    check_maze(rules)


@pytest.mark.slow
@settings(max_examples=300)
@given(mazes())
def test_minimax_matches_every_pair_of_policies_in_many_mazes(rules):
    check_maze(rules)


def check_maze(rules):
    second = [owner % rules["players"] == 1 for owner in rules["owners"]]
    table = {ways: maze_value(rules, ways) for ways in itertools.product((0, 1), repeat=len(second))}

    def replies(ways, changing):
        return [
            v
            for other, v in table.items()
            if all(a == b or c == changing for a, b, c in zip(ways, other, second, strict=True))
        ]

    expected = max(min(replies(ways, True)) for ways in table)
    solution = solve(MAZE.replace(changes=rules))
    assert payoff(solution) == pytest.approx(expected, abs=1e-9)
    best, viewer, ways = solution.best, NodeViewer(solution), [0] * len(second)
    for node in np.flatnonzero(best.graph.open_choice):
        ways[visible_fields(viewer, node)["place"]] = int(best.action_chances[best.graph.first_action[node] + 1])
    assert (min(replies(ways, True)), max(replies(ways, False))) == pytest.approx((expected, expected), abs=1e-9)


def brute_bounds(game):
    """Seat 1's payoff by value iteration, with a game that is still going counted as lost, and as won."""
    game_tree, together = GameTree(game), game.seats == 1 or game.game.cooperative

    def value(tree, known):
        if not isinstance(tree, Table):
            ways = [(chance, value(way, known)) for chance, way in tree.ways]
            if tree.seat is None:
                return sum(chance * worth for chance, worth in ways)
            return (np.max if tree.seat == 0 or together else np.min)([worth for _, worth in ways], axis=0)
        if not tree.over:
            return known[tree.target]
        return np.full(
            2, float(bool(tree.winners)) if together else win_share(tree, 0) if tree.winners else 1 / game.seats
        )

    known = [np.array([0.0, 1.0])] * len(game_tree.trees)
    for _ in range(80):
        for place in reversed(range(len(known))):
            known[place] = value(game_tree.trees[place], known)
        if np.ptp(known[0]) < 1e-10:
            break
    return known[0]


open_games = st.tuples(rule_files(secrets=False), st.sampled_from(["best", "scripted", "random"]))


@settings(max_examples=8)
@given(open_games)
def test_choices_anywhere_in_a_step(game):
    check_against_value_iteration(*game)


@pytest.mark.slow
@settings(max_examples=25)
@given(open_games)
def test_choices_anywhere_in_a_step_of_many_games(game):
    check_against_value_iteration(*game)


def check_against_value_iteration(text, other):
    path = written(text)
    seats = match(path).seats
    game = match(
        path,
        play=["best", other, "scripted"][:seats] if seats < 3 or other != "best" else ["best", "random", "random"],
        interpret=True,
    )
    low, high = brute_bounds(game)
    assert low - 1e-9 <= payoff(solve(game)) <= high + 1e-9


bluffs = st.tuples(
    st.lists(st.integers(-3, 3), min_size=16, max_size=16), st.tuples(*[st.integers(1, 3)] * 4), st.booleans()
)


@settings(max_examples=20)
@given(bluffs)
def test_an_equilibrium_matches_a_linear_programme_over_whole_plans(rules):
    check_against_linear_programme(*rules)


@pytest.mark.slow
@settings(max_examples=60)
@given(bluffs)
def test_an_equilibrium_matches_a_linear_programme_in_many_games(rules):
    check_against_linear_programme(*rules)


def check_against_linear_programme(scores, deals, open_move):
    table, chances = np.reshape(scores, (2, 2, 2, 2)), np.reshape(deals, (2, 2)) / sum(deals)
    matrix = np.array(
        [
            [
                sum(
                    chances[a, b] * table[a, b, mine[a], theirs[2 * b + (mine[a] if open_move else 0)]]
                    for a, b in np.ndindex(2, 2)
                )
                for theirs in itertools.product((0, 1), repeat=4)
            ]
            for mine in itertools.product((0, 1), repeat=2)
        ]
    )
    bounds = [(0, 1)] * 4 + [(None, None)]
    program = optimize.linprog(
        [0, 0, 0, 0, -1], np.c_[-matrix.T, np.ones(16)], np.zeros(16), [[1, 1, 1, 1, 0]], [1], bounds
    )
    assert program.success, program.message
    value = -program.fun
    game = BLUFF.replace(changes={"scores": scores, "deals": deals, "open_move": open_move})
    solution = solve(game)
    found = solution.estimate(game.catalogue.find("score.seat1"))
    assert found.low - 1e-12 <= value <= found.high + 1e-12
    assert solution.exploitability < 1e-5
    assert values(solve(game.replace(play=["best", "random"])), "score.seat1") == pytest.approx(
        [matrix.mean(axis=1).max()]
    )


def test_monty_hall():
    solution = solve(match(RULE_FILES / "monty_hall.py", play="best"))
    assert str(solution.fraction(solution.match.catalogue.find("win"))) == "2/3"
    found, viewer = reached_situations(solution), NodeViewer(solution)
    assert len(found.seat) == 3
    for index, node in enumerate(found.node):
        view, entries = visible_fields(viewer, node), slice(found.first[index], found.first[index + 1])
        expected = [2 / 3 if option != view["picked"] else 1 / 3 for option in found.option[entries]]
        assert found.value[entries] == pytest.approx(expected)
        assert ("car" in view, found.visits[index]) == (False, pytest.approx(1 if view["picked"] < 0 else 0.5))


def test_a_seat_remembers_what_it_no_longer_sees():
    step = """
        s.stage += 1
        if s.stage == 1:
            s.coin = s.shown = table.pick(2)
        elif s.stage == 2:
            s.shown = 0
        elif table.choose(GUESS) == s.coin:
            table.win(0)
        else:
            table.end()"""
    state = "coin: int = fg.hidden(0)\nshown: int = 0\nstage: int = 0"
    assert (
        payoff(
            solve(match(small(step, state=state, players=1, parts="GUESS = game.decision('guess', 2)"), play="best"))
        )
        == 1
    )


def test_among_equal_options_it_takes_the_quick_end():
    leads = [0, 0, 0, 1, 1, 1] + [2, 2, 2, -1, -1, -1] + [-1] * 6
    for players in (1, 2):
        solution = solve(MAZE.replace(changes={"players": players, "owners": [0, 0, 0], "leads": leads}))
        assert values(solution, "win.seat1", "turns") == [1, 2]


def test_a_seat_that_would_lose_stalls_for_ever():
    solution = solve(MAZE.replace(changes={"leads": [-2, -2, -1, 0, 0, 0]}))
    assert values(solution, "unfinished") == [1]


def test_a_tiny_chance_is_worth_waiting_for():
    step = "if table.choose(WAIT) == 0:\n    table.win(table.pick(2))\n"
    step += "elif table.chance(1, 10**7):\n    table.win(0)\ntable.end_turn(0)"
    assert payoff(solve(match(small(step, parts="WAIT = game.decision('wait', 2)"), play="best"))) == pytest.approx(1)


def test_partners_form_a_side():
    step = """
        total = sum([table.choose(BID, seat=seat) for seat in range(4)])
        table.win(total % 2)
        table.win(total % 2 + 2)"""
    solution = solve(match(small(step, players=4, parts="BID = game.decision('bid', 2)"), play="best"))
    assert values(solution, "win.seat2", "win.seat4") == [0.5, 0.5]


def test_a_barred_option_and_rotation():
    game = match("pig", goal=12, play=["best(without=hold)", "best"], rotate=True)
    seated = [
        match("pig", goal=12, play=play) for play in (["best(without=hold)", "best"], ["best", "best(without=hold)"])
    ]
    expected = (payoff(solve(seated[0])) + payoff(solve(seated[1]), 1)) / 2
    assert values(solve(game), "win.player1") == pytest.approx([expected])
    assert payoff(solve(seated[0])) <= payoff(solve(game.replace(play="best", rotate=False)))


CHOICE = "GO = game.decision('go', 2)"
SECRET = "coin: int = fg.hidden(0)"


@pytest.mark.parametrize(
    ("step", "options", "words"),
    [
        ("table.win(table.choose(GO) + table.pick(2))", {"players": 3}, "3 rivals"),
        ("table.end((table.choose(GO), table.pick(2)))", {"options": "plays_for='score'"}, "do not always add up"),
        (
            "if table.choose(GO):\n    table.win(table.pick(2))\ntable.end_turn()",
            {"state": SECRET},
            "no bound on its length",
        ),
        ("table.win(table.choose(GO))", {"state": SECRET, "options": "cooperative=True"}, "two that are rivals"),
        (
            "s.pot += 1\nif table.choose(GO):\n    table.end((s.pot,))\ntable.end_turn()",
            {"state": "pot: int = 0", "players": 1, "options": "plays_for='score'"},
            "grow for ever",
        ),
    ],
)
def test_where_best_has_no_meaning_it_says_why_and_offers_search(step, options, words):
    with pytest.raises(BeyondSolver, match=f"{words}.*--play search"):
        fg.solve(small(step, parts=CHOICE, **options), play="best", states=50_000)


def test_search_cannot_be_solved():
    with pytest.raises(BeyondSolver, match="--play best"):
        fg.solve("pig", play="search")
