"""The search tree, held in flat arrays, with UCB1 selection and backpropagation.

Nodes live in a hash table with linear probing, so transpositions share one node. Each node is a bandit with an arm for
each legal option. The root is added first, so its arms are numbered from 0.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Float64s, Int64s
from fairgame.engine.runtime.frame import Frame, Source
from fairgame.engine.runtime.offers import nth_legal
from fairgame.engine.runtime.rng import random_below

EXPLORATION = 0.7  # UCB1's constant, in units of the range of a seat's rewards
MAX_DEPTH = 256
MAX_NODES = 1 << 20
MAX_ARMS = 1 << 22
MAX_CACHE_CELLS = 1 << 22  # of `Tree.saved_steps`, and of `Tree.terminals`
MAX_SAVED_SCRIPT = 7  # a node with a longer script is not saved, and is reached by running the rules
LOG_TABLE_SIZE = 1 << 14


class Node(IntEnum):
    """The columns of `Tree.nodes`."""

    KEY = 0  # 0 marks an empty slot
    FIRST_ARM = 1
    ARM_COUNT = 2
    VISITS = 3
    ENCOUNTERS = 4  # times that a playout with a rollout strategy reached it, even before it was expanded
    SEAT = 5  # the one that chooses
    SAVED_ROW = 6  # in `Tree.saved_steps`, or -1


class Arm(IntEnum):
    """The columns of `Tree.arms`. Rewards are those of the seat that chooses."""

    VISITS = 0
    TOTAL = 1
    MEAN = 2
    INVERSE_ROOT = 3  # 1 / sqrt(visits), the arm's factor in the exploration term


class Link(IntEnum):
    """The columns of `Tree.links`."""

    OPTION = 0
    TARGET = 1  # if no chance follows the arm, 1 + a node or -1 - a row of `Tree.terminals`; 0 until that is known


class Reward(IntEnum):
    """The columns of `Tree.rewards`."""

    MIN = 0
    MAX = 1
    LATEST = 2


class Size(IntEnum):
    """The cells of `Tree.sizes`: how much of each array this search uses."""

    NODES = 0
    ARMS = 1
    DEPTH = 2  # of the current playout's path
    SLOTS = 3  # of the hash table, a power of two
    TERMINALS = 4


class Tree(NamedTuple):
    """The arrays of a search. They are allocated once, and cleared for each choice."""

    nodes: Int64s
    arms: Float64s
    links: Int64s  # by arm
    saved_steps: Int64s  # the position at the start of a node's step, the length of its script, and the script
    terminals: Float64s  # each seat's reward, in a game that has ended
    path: Int64s  # the arm and the seat at each depth of the current playout
    rewards: Float64s  # by seat
    root_log: Float64s  # sqrt(log(visits)), by the number of visits
    sizes: Int64s
    for_score: int  # whether a reward is a score, as opposed to a share of the win


def empty_tree(frame: Frame, playouts: int, for_score: bool) -> Tree:
    """Return a tree with room for a search of that many playouts."""
    arm_count = min((playouts + 1) * frame.max_options, MAX_ARMS)
    step_width = frame.position_size + 1 + MAX_SAVED_SCRIPT
    # With secrets each playout starts from another world, so no step is worth saving.
    step_count = 0 if frame.remembers else min(playouts + 1, MAX_CACHE_CELLS // step_width)
    logs = [math.log(max(visits, 1)) for visits in range(min(playouts + 1, LOG_TABLE_SIZE))]
    return Tree(
        nodes=np.zeros((_slot_count(playouts), len(Node)), np.int64),
        arms=np.zeros((arm_count, len(Arm))),
        links=np.zeros((arm_count, len(Link)), np.int64),
        saved_steps=np.zeros((step_count, step_width), np.int64),
        terminals=np.zeros((min(playouts, MAX_CACHE_CELLS // frame.players), frame.players)),
        path=np.zeros((MAX_DEPTH, 2), np.int64),
        rewards=np.zeros((frame.players, len(Reward))),
        root_log=np.sqrt(np.array(logs)),
        sizes=np.zeros(len(Size), np.int64),
        for_score=int(for_score),
    )


def clear(tree: Tree, playouts: int) -> None:
    """Empty the tree for a new search of that many playouts."""
    tree.sizes[:] = 0
    tree.sizes[Size.SLOTS] = _slot_count(playouts)
    for slot in range(tree.sizes[Size.SLOTS]):
        tree.nodes[slot, Node.KEY] = 0
    for seat in range(len(tree.rewards)):
        tree.rewards[seat, Reward.MIN], tree.rewards[seat, Reward.MAX] = math.inf, -math.inf


def find_or_add(tree: Tree, key: int, halted: Frame) -> int:
    """Return the node with that key, adding it for the halted frame's choice if it is new. -1 if the tree is full."""
    nodes, arms, sizes = tree.nodes, tree.arms, tree.sizes
    arm_count = halted.choices
    slot = (key >> 1) & (sizes[Size.SLOTS] - 1)  # the lowest bit of a key is always 1
    while nodes[slot, Node.KEY]:
        if nodes[slot, Node.KEY] == key and nodes[slot, Node.ARM_COUNT] == arm_count:
            return int(slot)
        slot = (slot + 1) & (sizes[Size.SLOTS] - 1)
    first = sizes[Size.ARMS]
    if 2 * sizes[Size.NODES] >= sizes[Size.SLOTS] or first + arm_count > len(arms):
        return -1
    nodes[slot, Node.KEY] = key
    nodes[slot, Node.FIRST_ARM] = first
    nodes[slot, Node.ARM_COUNT] = arm_count
    nodes[slot, Node.SEAT] = halted.asked
    nodes[slot, Node.VISITS] = nodes[slot, Node.ENCOUNTERS] = 0
    nodes[slot, Node.SAVED_ROW] = -1
    for index in range(arm_count):
        arm = first + index
        arms[arm, Arm.VISITS] = arms[arm, Arm.TOTAL] = arms[arm, Arm.MEAN] = 0.0
        tree.links[arm, Link.OPTION] = nth_legal(halted, index)
        tree.links[arm, Link.TARGET] = 0
    sizes[Size.NODES] += 1
    sizes[Size.ARMS] = first + arm_count
    return int(slot)


def select(world: Frame, tree: Tree, node: int, forced_arm: int) -> int:
    """Return the arm to try, and add it to the path: an untried one, else `forced_arm` if not -1, else by UCB1.

    The visit counts at once, so that a playout that comes back to the node in a cycle tries another arm.
    """
    arms, nodes = tree.arms, tree.nodes
    first, arm_count = nodes[node, Node.FIRST_ARM], nodes[node, Node.ARM_COUNT]
    visits, seat = nodes[node, Node.VISITS], nodes[node, Node.SEAT]
    chosen = first
    if visits < arm_count:
        to_skip = random_below(world, Source.PLAYER, arm_count - visits)  # untried arms
        while to_skip or arms[chosen, Arm.VISITS]:
            to_skip -= arms[chosen, Arm.VISITS] == 0.0
            chosen += 1
    elif forced_arm >= 0:
        chosen = forced_arm
    else:
        spread = tree.rewards[seat, Reward.MAX] - tree.rewards[seat, Reward.MIN]
        root_log = tree.root_log[visits] if visits < len(tree.root_log) else math.sqrt(math.log(visits))
        exploration = root_log * EXPLORATION * (spread if spread > 0.0 else 1.0)
        highest = -math.inf
        for arm in range(first, first + arm_count):
            bound = arms[arm, Arm.MEAN] + exploration * arms[arm, Arm.INVERSE_ROOT]
            chosen = arm if bound > highest else chosen
            highest = bound if bound > highest else highest
    nodes[node, Node.VISITS] = visits + 1
    arms[chosen, Arm.VISITS] += 1.0
    arms[chosen, Arm.INVERSE_ROOT] = math.sqrt(1.0 / arms[chosen, Arm.VISITS])
    depth = tree.sizes[Size.DEPTH]
    tree.path[depth, 0], tree.path[depth, 1] = chosen, seat
    tree.sizes[Size.DEPTH] = depth + 1
    return int(chosen)


def backpropagate(tree: Tree) -> None:
    """Credit each arm on the path with the latest reward of the seat that chose it."""
    arms, rewards = tree.arms, tree.rewards
    for seat in range(len(rewards)):
        rewards[seat, Reward.MIN] = min(rewards[seat, Reward.MIN], rewards[seat, Reward.LATEST])
        rewards[seat, Reward.MAX] = max(rewards[seat, Reward.MAX], rewards[seat, Reward.LATEST])
    for depth in range(tree.sizes[Size.DEPTH]):
        arm, chooser = tree.path[depth, 0], tree.path[depth, 1]
        arms[arm, Arm.TOTAL] += rewards[chooser, Reward.LATEST]
        arms[arm, Arm.MEAN] = arms[arm, Arm.TOTAL] / arms[arm, Arm.VISITS]


def most_visited(world: Frame, tree: Tree, root: int) -> int:
    """Return the root's most visited arm. Within one visit the higher mean wins, and ties are broken at random."""
    arms = tree.arms
    first = tree.nodes[root, Node.FIRST_ARM]
    chosen = first
    ties = 1
    for arm in range(first + 1, first + tree.nodes[root, Node.ARM_COUNT]):
        lead = arms[arm, Arm.VISITS] - arms[chosen, Arm.VISITS]
        if abs(lead) <= 1.0 and arms[arm, Arm.VISITS] and arms[chosen, Arm.VISITS]:
            lead = arms[arm, Arm.MEAN] - arms[chosen, Arm.MEAN]
        if lead > 0.0:
            chosen = arm
            ties = 1
        elif lead == 0.0:
            ties += 1
            if random_below(world, Source.PLAYER, ties) == 0:  # reservoir sampling
                chosen = arm
    return int(chosen)


def _slot_count(playouts: int) -> int:
    """Return a power of two that keeps the hash table at most half full. A playout adds about one node."""
    slots = 8
    while slots < 2 * min(playouts + 1, MAX_NODES):
        slots *= 2
    return slots
