"""Training to an exploitability of 0.35 in Leduc poker, against OpenSpiel's neural fictitious self-play."""

from pathlib import Path
from typing import Any

import numpy as np

import fairgame as fg
from benchmarks.learner_race import Stage, against, our_seconds
from benchmarks.measuring import Disagreement, Ratio, peer

LEDUC = Path(__file__).parents[2] / "tests" / "rule_files" / "leduc.py"
TARGET = 0.35  # chips that the two best replies gain together, which OpenSpiel calls NashConv
GAMES_A_STAGE = 4000
SETTINGS = (
    {"anticipatory_param": 0.1, "optimizer_str": "adam", "rl_learning_rate": 0.003, "sl_learning_rate": 0.003},
    {"anticipatory_param": 0.25, "optimizer_str": "sgd", "rl_learning_rate": 0.05, "sl_learning_rate": 0.1},
)


def measure(scale: float) -> Ratio:
    pyspiel = peer("pyspiel")
    peer("torch")
    game = pyspiel.load_game("leduc_poker")
    if abs((uniform := pyspiel.nash_conv(game, pyspiel.UniformRandomPolicy(game))) - _gains("random")) > 1e-6:
        raise Disagreement(f"best replies to random play gain {_gains('random')} against {uniform}")
    return against(our_seconds(LEDUC, lambda play: -_gains(play), -TARGET), _nfsp, SETTINGS, -TARGET, scale)


def _gains(play: str) -> float:
    plays = {"score.seat1": ["best", play], "score.seat2": [play, "best"]}
    return sum(fg.solve(LEDUC, play=one, metric=key).metrics.value[key] for key, one in plays.items())


def _nfsp(settings: dict[str, Any], seed: int) -> Stage:
    pyspiel, environments = peer("pyspiel"), peer("open_spiel.python.rl_environment")
    peer("torch").manual_seed(seed)
    np.random.seed(seed)
    table = environments.Environment("leduc_poker")
    table.seed(seed)
    sizes = table.observation_spec()["info_state"][0], table.action_spec()["num_actions"]
    agent = peer("open_spiel.python.pytorch.nfsp").NFSP
    options = {"replay_buffer_capacity": 50_000, "epsilon_start": 0.3, "epsilon_decay_duration": 100_000, "seed": seed}
    agents = [agent(seat, *sizes, [128], 1_000_000, **options, **settings) for seat in range(2)]
    policy = peer("open_spiel.python.policy").TabularPolicy(table.game)

    def train() -> None:
        for _ in range(GAMES_A_STAGE):
            step = table.reset()
            while not step.last():
                step = table.step([agents[step.observations["current_player"]].step(step).action])
            for one in agents:
                one.step(step)

    def judge() -> float:
        chances = {}
        for state in policy.states:
            legal = state.legal_actions()
            seen, mask = np.array(state.information_state_tensor()), np.array(state.legal_actions_mask(), bool)
            *_, row = agents[state.current_player()]._act(seen, mask)  # the average policy
            chances[state.information_state_string()] = [(move, float(row[move])) for move in legal]
        return -pyspiel.nash_conv(table.game, chances)

    return train, judge
