"""Random tic-tac-toe on all cores, against Pgx's batches in JAX, by the clock on the wall."""

import time
from typing import Any

from benchmarks.measuring import Ratio, Timing, deviations, fairgame_side, peer, race

BATCH, LONGEST = 65_536, 9


def measure(scale: float) -> Ratio:
    jax, game = peer("jax"), peer("pgx").make("tic_tac_toe")
    batches = max(int(12 * scale), 1)

    @jax.jit
    def first_wins(key: Any) -> Any:
        state = jax.vmap(game.init)(jax.random.split(key, BATCH))
        first, won = state.current_player, jax.numpy.zeros(BATCH)
        for turn in range(LONGEST):
            lots = jax.random.uniform(jax.random.fold_in(key, turn), state.legal_action_mask.shape)
            state = jax.vmap(game.step)(state, ((lots + 1) * state.legal_action_mask).argmax(axis=1))
            won += state.rewards[jax.numpy.arange(BATCH), first] > 0
        return won.mean()

    def theirs(seed: int) -> Timing:
        begun = time.perf_counter()
        wins = [float(first_wins(key)) for key in jax.random.split(jax.random.PRNGKey(seed), batches)]
        return Timing(batches * BATCH, time.perf_counter() - begun, {"win.seat1": sum(wins) / batches})

    theirs(0)
    ours = fairgame_side("tic_tac_toe", int(10_000_000 * scale), time.perf_counter, play="random")
    return race(ours, theirs, deviations("tic_tac_toe", ["win.seat1"], play="random"), least=8)
