"""The tree of a search: a node for each situation, found by a hash, with an arm for each legal option."""

import math
from typing import NamedTuple

import numpy as np

from fairgame.arrays import Float64s, Int64s
from fairgame.engine.runtime.choices import nth_legal
from fairgame.engine.runtime.frame import Frame, Source
from fairgame.engine.runtime.streams import below

EXPLORATION = 0.7  # times the range of a seat's results
DEEPEST, MOST_NODES, MOST_ARMS, MOST_WORDS, KEPT_SCRIPT, LOGS = 256, 1 << 20, 1 << 22, 1 << 22, 7, 1 << 14
KEY, FIRST, CHOICES, VISITS, MET, SEAT, KEPT = range(7)  # the columns of a node. KEPT is its row of `starts`, or -1
TRIES, TOTAL, MEAN, DOUBT = range(4)  # of `arms`
OPTION, LEADS = range(2)  # of `links`
LEAST, MOST, LATEST = range(3)  # of `results`
NODES, ARMS, DEPTH, SLOTS, ENDINGS = range(5)  # of `used`


class Tree(NamedTuple):
    """An arm that no chance follows LEADS to 1 + a node, or to -1 - a row of `endings`; until that is known, to 0."""

    nodes: Int64s
    arms: Float64s  # for the seat that chooses
    links: Int64s  # by arm
    starts: Int64s  # the start of a node's step, the length of its script, and the script
    endings: Float64s  # each seat's result
    path: Int64s  # the arm and the seat at each depth of this playout
    results: Float64s  # by seat
    reach: Float64s  # the root of the logarithm of a number of visits
    used: Int64s
    for_score: int


def empty_tree(t: Frame, playouts: int, for_score: bool) -> Tree:
    arms, width = min((playouts + 1) * t.most_options, MOST_ARMS), t.position_size + 1 + KEPT_SCRIPT
    return Tree(
        nodes=np.zeros((_slots(playouts), 7), np.int64),
        arms=np.zeros((arms, 4)),
        links=np.zeros((arms, 2), np.int64),
        starts=np.zeros((0 if t.remembers else min(playouts + 1, MOST_WORDS // width), width), np.int64),
        endings=np.zeros((min(playouts, MOST_WORDS // t.players), t.players)),
        path=np.zeros((DEEPEST, 2), np.int64),
        results=np.zeros((t.players, 3)),
        reach=np.sqrt(np.array([math.log(max(visits, 1)) for visits in range(min(playouts + 1, LOGS))])),
        used=np.zeros(5, np.int64),
        for_score=int(for_score),
    )


def clear(tree: Tree, playouts: int) -> None:
    tree.used[:] = 0
    tree.used[SLOTS] = _slots(playouts)
    for slot in range(tree.used[SLOTS]):
        tree.nodes[slot, KEY] = 0
    for seat in range(len(tree.results)):
        tree.results[seat, LEAST], tree.results[seat, MOST] = math.inf, -math.inf


def node_of(tree: Tree, key: int, halted: Frame) -> int:
    """Return the node of a key, which is added if it is new. -1 if there is no room."""
    nodes, used, choices = tree.nodes, tree.used, halted.choices
    slot = (key >> 1) & (used[SLOTS] - 1)
    while nodes[slot, KEY]:
        if nodes[slot, KEY] == key and nodes[slot, CHOICES] == choices:
            return int(slot)
        slot = (slot + 1) & (used[SLOTS] - 1)
    first = used[ARMS]
    if 2 * used[NODES] >= used[SLOTS] or first + choices > len(tree.arms):
        return -1
    nodes[slot, KEY], nodes[slot, FIRST], nodes[slot, CHOICES], nodes[slot, SEAT] = key, first, choices, halted.asked
    nodes[slot, VISITS], nodes[slot, MET], nodes[slot, KEPT] = 0, 0, -1
    for arm in range(choices):
        tree.arms[first + arm, TRIES] = tree.arms[first + arm, TOTAL] = tree.arms[first + arm, MEAN] = 0.0
        tree.links[first + arm, OPTION], tree.links[first + arm, LEADS] = nth_legal(halted, arm), 0
    used[NODES], used[ARMS] = used[NODES] + 1, first + choices
    return int(slot)


def select(w: Frame, tree: Tree, node: int, wanted: int) -> int:
    """Return the arm to try, by UCB1 unless one is wanted.

    Its visit counts at once, so that a loop in one playout tries another way.
    """
    arms, nodes, depth = tree.arms, tree.nodes, tree.used[DEPTH]
    first, choices, visits, seat = nodes[node, FIRST], nodes[node, CHOICES], nodes[node, VISITS], nodes[node, SEAT]
    chosen = first
    if visits < choices:
        untried = below(w, Source.PLAYER, choices - visits)
        while untried or arms[chosen, TRIES]:
            untried, chosen = untried - (arms[chosen, TRIES] == 0.0), chosen + 1
    elif wanted >= 0:
        chosen = wanted
    else:
        spread = tree.results[seat, MOST] - tree.results[seat, LEAST]
        reach = tree.reach[visits] if visits < len(tree.reach) else math.sqrt(math.log(visits))
        reach, most = reach * EXPLORATION * (spread if spread > 0.0 else 1.0), -math.inf
        for arm in range(first, first + choices):
            promise = arms[arm, MEAN] + reach * arms[arm, DOUBT]
            chosen, most = arm if promise > most else chosen, promise if promise > most else most
    nodes[node, VISITS] = visits + 1
    arms[chosen, TRIES] += 1.0
    arms[chosen, DOUBT] = math.sqrt(1.0 / arms[chosen, TRIES])
    tree.path[depth, 0], tree.path[depth, 1], tree.used[DEPTH] = chosen, seat, depth + 1
    return int(chosen)


def learn(tree: Tree) -> None:
    """Credit the arms of a playout with the latest results."""
    arms, results = tree.arms, tree.results
    for seat in range(len(results)):
        results[seat, LEAST] = min(results[seat, LEAST], results[seat, LATEST])
        results[seat, MOST] = max(results[seat, MOST], results[seat, LATEST])
    for depth in range(tree.used[DEPTH]):
        arm = tree.path[depth, 0]
        arms[arm, TOTAL] += results[tree.path[depth, 1], LATEST]
        arms[arm, MEAN] = arms[arm, TOTAL] / arms[arm, TRIES]


def most_tried(w: Frame, tree: Tree, root: int) -> int:
    """Return the arm with the most visits. One more visit is luck, so then the better results decide, and then lot."""
    arms, first = tree.arms, tree.nodes[root, FIRST]
    chosen, equals = first, 1
    for arm in range(first + 1, first + tree.nodes[root, CHOICES]):
        lead = arms[arm, TRIES] - arms[chosen, TRIES]
        if abs(lead) <= 1.0 and arms[arm, TRIES] and arms[chosen, TRIES]:
            lead = arms[arm, MEAN] - arms[chosen, MEAN]
        equals = 1 if lead > 0.0 else equals + (lead == 0.0)
        if lead > 0.0 or (lead == 0.0 and below(w, Source.PLAYER, equals) == 0):
            chosen = arm
    return int(chosen)


def _slots(playouts: int) -> int:
    slots = 8
    while slots < 2 * min(playouts + 1, MOST_NODES):
        slots *= 2
    return slots
