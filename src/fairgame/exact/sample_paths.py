"""Samples games from a solved chain, with the exact probability of each outcome at evenly spaced moments."""

import numpy as np

from fairgame.arrays import Bools, Float64s, Int32s, Int64s
from fairgame.exact.graph import END, START, Effect, concat_ranges
from fairgame.exact.markov_chain import MarkovChain
from fairgame.exact.node_positions import positions_at
from fairgame.exact.solution import Solution
from fairgame.players.rollouts import GAME_INTERVALS
from fairgame.simulation.win_chances import WinChances


def sample_win_chances(solution: Solution, n: int, seed: int) -> WinChances:
    """Return the win chances over the course of `n` sampled games, or raise `BeyondSolver`."""
    chain = solution.chain
    labels = solution.chain.labels
    (game, turn, node), last = _sample_paths(chain, _setup_nodes(solution), n, seed, solution.match.game.max_turns)
    finished = np.flatnonzero(labels.flag(Effect.OVER)[last])
    counts = np.bincount(game, minlength=n)
    # Each game's nodes stand together in `path`, in order of turns, starting at `first`.
    path = node[np.lexsort((turn, game))]
    first = (np.cumsum(counts) - counts)[finished]
    turns = counts[finished] - 1
    nodes = path[first[:, None] + np.arange(GAME_INTERVALS + 1) * turns[:, None] // GAME_INTERVALS]
    winners = labels.column(Effect.WINNERS)
    outcomes = [*((winners >> seat) & 1 for seat in range(labels.seats)), winners != 0]
    chances = np.stack(
        [_outcome_chances(chain, outcome.astype(float), nodes, last[finished]) for outcome in outcomes], axis=-1
    )
    chances[..., -1] = 1 - chances[..., -1]  # the last outcome is that nobody wins
    return WinChances(n, np.maximum(turns, 1), chances, chances)  # exact, so both halves are the same


def _outcome_chances(chain: MarkovChain, by_label: Float64s, nodes: Int64s, last_labels: Int64s) -> Float64s:
    """Return the probability of an outcome at some nodes, in a row for each game. At `END` its last label decides."""
    if not by_label.any():
        return np.zeros(nodes.shape)
    values, _ = chain.values_to_go(chain.edge_means(by_label, chain.ones))
    return np.where(nodes == END, by_label[last_labels, None], values[nodes]).clip(0, 1).round(9)


def _setup_nodes(solution: Solution) -> Bools:
    """Return a mask of the nodes at which the setup is not complete. It is one edge, but for choices and pauses."""
    edges, paused = solution.chain.edges, solution.chain.labels.flag(Effect.PAUSED)
    in_setup = np.arange(solution.chain.size) == START
    nodes = np.array([START])
    while len(nodes):
        onward = concat_ranges(edges.first, nodes)[0]
        if not solution.best and nodes[0] != START:
            onward = onward[paused[edges.label[onward]]]
        nodes = np.unique(edges.target[onward])
        nodes = nodes[(nodes != END) & ~in_setup[nodes]]
        if solution.best:
            chosen = solution.nodes[nodes].astype(np.int64)
            nodes = nodes[positions_at(solution.match, solution.best.graph.nodes, chosen)[:, 0] == 0]  # not `begun`
        in_setup[nodes] = True
    return in_setup


def _sample_paths(chain: MarkovChain, in_setup: Bools, n: int, seed: int, max_turns: int) -> tuple[Int64s, Int64s]:
    """Sample `n` games at once. Return their records, and each game's last label.

    The records are three rows (game, turn and node), with a column after the setup and after each turn.
    """
    edges = chain.edges
    rng = np.random.default_rng(seed)
    cumulative = np.append(0.0, np.cumsum(edges.chance[edges.label]))
    ends_turn = chain.labels.flag(Effect.TURN)
    games, nodes, turns = np.arange(n), np.full(n, START), np.zeros(n, np.int64)
    last_labels = np.zeros(n, np.int64)
    records = []
    while len(games):
        low, high = edges.first[nodes], edges.first[nodes + 1]
        drawn = cumulative[low] + rng.random(len(games)) * (cumulative[high] - cumulative[low])
        edge = _last_not_above(cumulative, drawn, low, high)
        label = edges.label[edge]
        targets = edges.target[edge]
        turned = ends_turn[label] & ~in_setup[nodes]
        turns = turns + turned
        last_labels[games] = label
        records.append(np.stack([games, turns, targets])[:, turned | (in_setup[nodes] & ~in_setup[targets])])
        going = (targets != END) & ~chain.in_lockup[targets] & (turns < max_turns)
        games, nodes, turns = games[going], targets[going], turns[going]
    return np.concatenate(records, axis=1), last_labels


def _last_not_above(ordered: Float64s, wanted: Float64s, low: Int32s, high: Int32s) -> Int32s:
    """Bisect between each `low` and `high`. Those are a few edges, where `np.searchsorted` would search millions."""
    while (high - low > 1).any():
        middle = low + (high - low) // 2
        is_above = ordered[middle] > wanted
        low, high = np.where(is_above, low, middle), np.where(is_above, middle, high)
    return low
