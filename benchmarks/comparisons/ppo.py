"""Training to 53% against holding at 20 in Pig, against maskable PPO, which trains against that very rival."""

from typing import Any

import numba
import numpy as np

import fairgame as fg
from benchmarks.learner_race import Stage, against, our_seconds
from benchmarks.measuring import Disagreement, Ratio, peer

GOAL, HOLD_AT, TARGET = 100, 20, 0.53
ROLL, HOLD = 0, 1
GAMES_AT_ONCE, STEPS_A_STAGE = 1024, 2**18
SETTINGS = (
    {"learning_rate": 3e-3, "gae_lambda": 0.8, "n_epochs": 2},
    {"learning_rate": 1e-3, "gae_lambda": 0.5, "n_epochs": 4},
    {"learning_rate": 1e-2, "gae_lambda": 0.5, "n_epochs": 2},
)


def measure(scale: float) -> Ratio:
    peer("sb3_contrib")
    states = np.indices((GOAL, GOAL, GOAL))
    stated = _win_chance(states[2] >= 25)
    if abs(stated - _our_win_chance("hold_at(points=25)")) > 1e-9:
        raise Disagreement(f"the judge of PPO gives holding at 25 a chance of {stated}")
    return against(our_seconds("pig", _our_win_chance, TARGET), _ppo, SETTINGS, TARGET, scale)


def _our_win_chance(play: str) -> float:
    return fg.solve("pig", play=[play, "hold_at"], rotate=True, metric="win.player1").metrics.value["win.player1"]


@numba.njit
def _win_chance(holds: np.ndarray) -> float:
    """Return the exact chance over both seats of a policy that `holds[mine, theirs, at_risk]`."""
    my_turn, their_turn = np.zeros((GOAL, GOAL)), np.zeros((GOAL, GOAL))
    for mine in range(GOAL - 1, -1, -1):
        for theirs in range(GOAL - 1, -1, -1):
            # Each turn's value is a constant, plus a chance of passing the die with nothing gained.
            own, other = np.zeros((GOAL + 6, 2)), np.zeros((GOAL + 6, 2))
            own[GOAL - mine :, 0] = 1
            for risk in range(GOAL - mine - 1, -1, -1):
                if not holds[mine, theirs, risk]:
                    own[risk] = (own[risk + 2 : risk + 7].sum(axis=0) + np.array([0.0, 1.0])) / 6
                else:
                    own[risk] = (their_turn[mine + risk, theirs], 0.0) if risk else (0.0, 1.0)
            for risk in range(GOAL - theirs - 1, -1, -1):
                if risk < HOLD_AT:
                    other[risk] = (other[risk + 2 : risk + 7].sum(axis=0) + np.array([0.0, 1.0])) / 6
                else:
                    other[risk, 0] = my_turn[mine, theirs + risk]
            my_turn[mine, theirs] = (own[0, 0] + own[0, 1] * other[0, 0]) / (1 - own[0, 1] * other[0, 1])
            their_turn[mine, theirs] = other[0, 0] + other[0, 1] * my_turn[mine, theirs]
    return (my_turn[0, 0] + their_turn[0, 0]) / 2


@numba.njit
def _rival_wins(game: np.ndarray, dice: np.random.Generator) -> bool:
    """Play the rival's turn. A game is my points, theirs, and mine at risk."""
    risk = 0
    while risk < HOLD_AT and game[1] + risk < GOAL:
        pips = 1 + int(6 * dice.random())
        if pips == 1:
            return False
        risk += pips
    game[1] += risk
    return game[1] >= GOAL


@numba.njit
def _step(games: np.ndarray, moves: np.ndarray, dice: np.random.Generator) -> np.ndarray:
    """Make a move in each game, and return 1 for a win and -1 for a loss. Those games start again, in either seat."""
    rewards = np.zeros(len(games), np.float32)
    for index, game in enumerate(games):
        pips = 1 + int(6 * dice.random()) if moves[index] == ROLL else 0
        if pips > 1:
            game[2] += pips
            rewards[index] = game[0] + game[2] >= GOAL
        else:
            game[0], game[2] = game[0] + (0 if pips else game[2]), 0
            rewards[index] = -1 if _rival_wins(game, dice) else 0
        if rewards[index]:
            game[:] = 0
            if dice.random() < 0.5:
                _rival_wins(game, dice)
    return rewards


def _seen(games: np.ndarray) -> np.ndarray:
    return ((games - (50, 50, 10)) / (30, 30, 10)).astype(np.float32)


def _ppo(settings: dict[str, Any], seed: int) -> Stage:
    spaces, torch = peer("gymnasium").spaces, peer("torch")
    games, dice = np.zeros((GAMES_AT_ONCE, 3), np.int64), np.random.default_rng(seed)
    _step(games, np.zeros(GAMES_AT_ONCE, np.int64), dice)  # compiles

    class Pigs(peer("stable_baselines3.common.vec_env").VecEnv):
        def reset(self):
            return _seen(games)

        def step_async(self, actions):
            self.rewards = _step(games, actions, dice)

        def step_wait(self):
            return _seen(games), self.rewards, self.rewards != 0, [{}] * GAMES_AT_ONCE

        def env_method(self, _name, *_, **__):  # only the masks are asked for: holding nothing is no move
            return np.column_stack([np.ones(GAMES_AT_ONCE, bool), games[:, 2] > 0])

        def get_attr(self, _name, indices=None):
            return [None] * GAMES_AT_ONCE

        close = set_attr = env_is_wrapped = lambda *_: None

    pigs = Pigs(GAMES_AT_ONCE, spaces.Box(-10, 10, (3,), np.float32), spaces.Discrete(2))
    model = peer("sb3_contrib").MaskablePPO(
        "MlpPolicy", pigs, n_steps=32, batch_size=2048, gamma=1.0, seed=seed, device="cpu", **settings
    )
    states = np.indices((GOAL, GOAL, GOAL)).reshape(3, -1).T

    def judge() -> float:
        with torch.no_grad():
            moves = np.concatenate([model.predict(_seen(part), deterministic=True)[0] for part in np.split(states, 50)])
        return _win_chance(((moves == HOLD) & (states[:, 2] > 0)).reshape(GOAL, GOAL, GOAL))

    return lambda: model.learn(STEPS_A_STAGE, reset_num_timesteps=False), judge
