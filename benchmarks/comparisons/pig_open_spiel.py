"""Random Pig on one core, against OpenSpiel's C++ rollouts."""

import time

from benchmarks.measuring import Ratio, Timing, Unavailable, deviations, fairgame_side, one_core, race


def measure(scale: float) -> Ratio:
    try:
        import pyspiel
    except ImportError:
        raise Unavailable("OpenSpiel is not installed. `make bench` installs it.") from None
    game, games = pyspiel.load_game("pig(winscore=100,horizon=100000)"), int(100_000 * scale)

    def rollouts(seed: int) -> Timing:
        # One simulation of the search evaluates the root alone, so every game is played inside C++.
        bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(games, seed), 2.0, 1, 100, False, seed, False)
        begun = time.process_time()
        root = bot.mcts_search(game.new_initial_state())
        return Timing(games, time.process_time() - begun, {"win.seat1": (1 + root.total_reward) / 2})

    with one_core():
        ours = fairgame_side("pig", int(2_000_000 * scale), play="random", threads=1)
        return race(ours, rollouts, deviations("pig", ["win.seat1"], play="random"), least=8)
