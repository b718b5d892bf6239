"""On one core, against OpenSpiel's C++: random games, tree search, and an equilibrium."""

import statistics
import time
from typing import Any

import fairgame as fg
from benchmarks.measuring import (
    ROUNDS,
    Disagreement,
    Ratio,
    Timing,
    deviations,
    fairgame_side,
    one_core,
    peer,
    race,
    seconds_of,
)
from fairgame.exact.best_play import best_play
from fairgame.exact.budget import Budget
from fairgame.questions.option_values import read_match

PLAYOUTS, EXPLOITABILITY = 10_000, 0.001


def measure(scale: float) -> dict[str, Ratio]:
    pyspiel = peer("pyspiel")
    with one_core():
        return {
            "random Pig": _rollouts(pyspiel, "pig", "pig(winscore=100,horizon=100000)", int(100_000 * scale), 10),
            "random tic-tac-toe": _rollouts(pyspiel, "tic_tac_toe", "tic_tac_toe", int(400_000 * scale), 5),
            "search in tic-tac-toe": _search(pyspiel, max(int(20 * scale), 2)),
            "Liar's dice to an exploitability of 0.001": _equilibrium(pyspiel),
        }


def _rollouts(pyspiel: Any, name: str, theirs: str, games: int, least: float) -> Ratio:
    game, play = pyspiel.load_game(theirs), fairgame_side(name, 20 * games, play="random", threads=1)

    def rollouts(seed: int) -> Timing:
        # One simulation of the search evaluates the root alone, so every game is played inside C++.
        bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(games, seed), 2.0, 1, 100, False, seed, False)
        begun = time.process_time()
        root = bot.mcts_search(game.new_initial_state())
        return Timing(games, time.process_time() - begun, {"lead": root.total_reward})

    def ours(seed: int) -> Timing:
        timing = play(seed)
        return Timing(timing.games, timing.seconds, {"lead": timing.means["win.seat1"] - timing.means["win.seat2"]})

    return race(ours, rollouts, {"lead": 2 * deviations(name, ["win.seat1"], play="random")["win.seat1"]}, least)


def _search(pyspiel: Any, games: int) -> Ratio:
    """Both sides play whole games against themselves, so each searches eight positions a game, and draws."""
    game = pyspiel.load_game("tic_tac_toe")
    play = fairgame_side("tic_tac_toe", 10 * games, play=f"search(n={PLAYOUTS})", threads=1)

    def ours(seed: int) -> Timing:
        timing = play(seed)
        return Timing(timing.games * 8 * PLAYOUTS, timing.seconds, {"draw": timing.means["draw"]})

    def theirs(seed: int) -> Timing:
        bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, seed), 2.0, PLAYOUTS, 1000, False, seed, False)
        begun, draws, searches = time.process_time(), 0, 0
        for _ in range(games):
            state = game.new_initial_state()
            while not state.is_terminal():
                legal = state.legal_actions()
                state.apply_action(bot.step(state) if len(legal) > 1 else legal[0])
                searches += len(legal) > 1
            draws += state.returns()[0] == 0
        return Timing(searches * PLAYOUTS, time.process_time() - begun, {"draw": draws / games})

    return race(ours, theirs, {"draw": 0.0}, least=3, unit="playouts")


def _equilibrium(pyspiel: Any) -> Ratio:
    """OpenSpiel's exploitability is the mean gain of two best replies, in results of 1 and -1. So it equals ours."""
    settings = {"variant": "classic", "rules": {"players": 2, "dice": 1, "wild_face": 6}, "play": "best"}

    def ours() -> None:
        best_play(read_match("liars_dice", **settings), Budget(exploitability=EXPLOITABILITY))

    value = 2 * fg.solve("liars_dice", **settings).metrics.value["win.seat1"] - 1
    quick = statistics.median(seconds_of(ours) for _ in range(ROUNDS))
    game, solvers = pyspiel.load_game("liars_dice"), []
    spent, rounds, look = seconds_of(lambda: solvers.append(pyspiel.CFRPlusSolver(game))), 0, 64
    # Exploitability is slow to measure, so that is done seldom. OpenSpiel is charged up to the last look that missed.
    while not rounds or pyspiel.exploitability(game, solvers[0].average_policy()) > EXPLOITABILITY:
        slow, missed = spent, rounds
        spent += sum(seconds_of(solvers[0].evaluate_and_update_policy) for _ in range(look - rounds))
        rounds, look = look, look * 5 // 4
    theirs = pyspiel.expected_returns(game.new_initial_state(), solvers[0].average_policy(), -1, True)[0]
    if abs(value - theirs) > 2 * EXPLOITABILITY:
        raise Disagreement(f"the value is {value:.5f} against {theirs:.5f}")
    details = f"{quick:.2f} s against over {slow:.1f} s ({missed} rounds of CFR+); value {value:.4f} and {theirs:.4f}"
    return Ratio(slow / quick, details, least=50)
