"""Samples games along a solved chain, with the exact chance of each outcome at each of their moments."""

import numpy as np

from fairgame.arrays import Bools, Float64s, Int64s
from fairgame.engine.runtime.frame import Mode
from fairgame.exact.graph import END, START, Effect, spans
from fairgame.exact.markov_chain import Chain
from fairgame.exact.solution import Solution
from fairgame.players.rollouts import PARTS
from fairgame.players.state_keys import read_positions
from fairgame.simulation.win_chances import Courses


def walked(solution: Solution, n: int, seed: int) -> Courses:
    """Return the courses of `n` games, or raise `BeyondSolver`."""
    chain, labels = solution.chain, solution.chain.labels
    (game, turn, node), last = _walk(chain, _before_play(solution), n, seed, solution.match.game.max_turns)
    finished = np.flatnonzero(labels.flag(Effect.OVER)[last])
    counts = np.bincount(game, minlength=n)
    path, first = node[np.lexsort((turn, game))], (np.cumsum(counts) - counts)[finished]
    turns = counts[finished] - 1
    nodes = path[first[:, None] + np.arange(PARTS + 1) * turns[:, None] // PARTS]
    winners = labels.word(Effect.WINNERS)
    outcomes = [*((winners >> seat) & 1 for seat in range(labels.seats)), winners != 0]
    chances = np.stack([_chance(chain, one.astype(float), nodes, last[finished]) for one in outcomes], axis=-1)
    chances[..., -1] = 1 - chances[..., -1]
    return Courses(n, np.maximum(turns, 1), chances, chances)


def _chance(chain: Chain, by_label: Float64s, nodes: Int64s, last: Int64s) -> Float64s:
    """Return the chance of an ending at some nodes, in a row for each game, whose `last` label says how it ended."""
    if not by_label.any():
        return np.zeros(nodes.shape)
    values, _ = chain.to_come(chain.means(by_label, chain.everywhere))
    return np.where(nodes == END, by_label[last, None], values[nodes]).clip(0, 1).round(9)


def _before_play(solution: Solution) -> Bools:
    """Mark the nodes at which the setup is not complete. Only open choices make it more than one edge."""
    edges, match = solution.chain.edges, solution.match
    early, nodes = np.arange(solution.chain.size) == START, np.array([START])
    while len(nodes):
        nodes = np.unique(edges.target[spans(edges.first, nodes)[0]])
        nodes = nodes[nodes != END]
        if not solution.best:
            early[nodes] = True
            break
        positions = np.empty((len(nodes), match.layout.position_size), np.int64)
        frame = match.layout.frame(match.seat_configs, Mode.EXPLORED)
        read_positions(frame, solution.best.graph.nodes, solution.nodes[nodes].astype(np.int64), positions)
        nodes = nodes[positions[:, 0] == 0]
        early[nodes] = True
    return early


def _walk(chain: Chain, early: Bools, n: int, seed: int, max_turns: int) -> tuple[Int64s, Int64s]:
    """Return rows of the game, the turn and the node after the setup and each turn, and each game's last label."""
    edges, rng = chain.edges, np.random.default_rng(seed)
    below = np.append(0.0, np.cumsum(edges.chance[edges.label]))
    turning = chain.labels.flag(Effect.TURN)
    games, nodes, turns = np.arange(n), np.full(n, START), np.zeros(n, np.int64)
    last, seen = np.zeros(n, np.int64), []
    while len(games):
        low, high = edges.first[nodes], edges.first[nodes + 1]
        drawn = below[low] + rng.random(len(games)) * (below[high] - below[low])
        edge = (np.searchsorted(below, drawn, side="right") - 1).clip(low, high - 1)
        label, targets = edges.label[edge], edges.target[edge]
        turned = turning[label] & ~early[nodes]
        turns, last[games] = turns + turned, label
        seen.append(np.stack([games, turns, targets])[:, turned | (early[nodes] & ~early[targets])])
        going = (targets != END) & ~chain.stuck[targets] & (turns < max_turns)
        games, nodes, turns = games[going], targets[going], turns[going]
    return np.concatenate(seen, axis=1), last
