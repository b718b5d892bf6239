"""Monte Carlo tree search (UCT), in which every seat plays for its own result.

A node is a situation, found by a hash: the position and the script, or with secrets the memory of the seat that
chooses. So chance needs no nodes of its own, lines of play that meet share what is known, and no seat acts on a secret.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairgame.bots.pools import Words
from fairgame.bots.stepping import Calls, Entry, Mark, Snapshot, answer, halts, save
from fairgame.bots.worlds import Imagination, imagine, put_away, retrace, take_stock
from fairgame.native.runtime.choices import nth_legal
from fairgame.native.runtime.frame import Frame, Source
from fairgame.native.runtime.games import counted, goes_on, is_over
from fairgame.native.runtime.primitives import bit_count, wide_product
from fairgame.native.runtime.streams import GOLDEN, below, mixed, next_word

Reals = NDArray[np.float64]
EXPLORATION = 0.7  # times the range of a seat's results
YARDSTICK = 4  # one playout in so many tries the advised option, which the others must beat
DOUBT = 1.0  # two standard errors, for results at the two ends of their range
APPRENTICESHIP = 10  # meetings for each option
DEEPEST, MOST_NODES, MOST_ARMS = 256, 1 << 20, 1 << 23
KEY, FIRST, CHOICES, VISITS, MET = range(5)  # the columns of a node
NODES, ARMS, DEPTH, SLOTS = range(4)  # of `used`


class Tree(NamedTuple):
    """A node has an arm for each legal option."""

    nodes: Words
    arms: Reals  # visits, and the sum of the results for the seat that chose
    path: Words  # the arm and the seat at each depth of this playout
    ranges: Reals  # by seat: the least and the most result so far, and the latest
    used: Words
    for_score: int


def empty_tree(t: Frame, playouts: int, for_score: bool) -> Tree:
    nodes = np.zeros((_slots(playouts), 5), np.int64)
    arms = np.zeros((min((playouts + 1) * t.most_options, MOST_ARMS), 2))
    path, ranges = np.zeros((DEEPEST, 2), np.int64), np.zeros((t.players, 3))
    return Tree(nodes, arms, path, ranges, np.zeros(4, np.int64), int(for_score))


def search(t: Frame, origin: Snapshot, mind: Imagination, tree: Tree, calls: Calls) -> int:
    """Return an option for a halted frame."""
    w, first = mind.world, t.first_argument[t.player]
    playouts, turns = t.arguments[first], max(t.turns, t.max_turns - t.arguments[first + 1])
    w.shift, w.player_stream = t.shift, mixed(next_word(t, Source.PLAYER))
    w.table_stream, w.searcher = next_word(w, Source.PLAYER), t.player
    _clear(tree, playouts)
    if w.remembers:
        take_stock(t, origin, mind, calls)
    root, luck, advised, advice = _node(tree, 1, t.choices), w.table_stream, t.arguments[first + 2] != 0, -1
    for playout in range(playouts):
        if not w.remembers:
            retrace(t, origin, mind)
        elif not imagine(t, mind, calls):
            calls.marks[Mark.BLIND] += 1
            break
        w.turns, tree.used[DEPTH] = turns, 0
        if advised and advice < 0:
            advice = _advised_arm(t, mind, calls)
        arm = _select(w, tree, root, t.asked, -1 if playout % YARDSTICK else advice)
        # The options meet the same dice, try for try, so that less of their difference is luck.
        w.table_stream = mixed(luck ^ int(tree.arms[arm, 0]))
        answer(w, mind.origin, nth_legal(t, arm))
        _play_out(mind, tree, calls, advised)
        _learn(w, tree)
    if w.remembers:
        put_away(mind)
    chosen = _most_tried(w, tree, root)
    return nth_legal(t, chosen if advice < 0 or _beats(tree, t.asked, chosen, advice) else advice)


def _advised_arm(t: Frame, mind: Imagination, calls: Calls) -> int:
    if not mind.world.remembers:  # an imagined world with secrets has halted at the choice already
        halts(mind.world, calls, Entry.IMAGINED_STEP)
    halts(mind.playout, calls, Entry.ADVICE)
    arm = 0
    while nth_legal(t, arm) != mind.world.advice:
        arm += 1
    return arm


def _beats(tree: Tree, seat: int, chosen: int, advice: int) -> bool:
    """Say whether the root's chosen arm did better than the advised option by more than luck would explain."""
    arms, spread = tree.arms, tree.ranges[seat, 1] - tree.ranges[seat, 0]
    if not arms[advice, 0]:
        return False
    lead = arms[chosen, 1] / arms[chosen, 0] - arms[advice, 1] / arms[advice, 0]
    return bool(lead > DOUBT * spread * math.sqrt(1 / arms[chosen, 0] + 1 / arms[advice, 0]))


def _slots(playouts: int) -> int:
    slots = 8
    while slots < 2 * min(playouts + 1, MOST_NODES):
        slots *= 2
    return slots


def _clear(tree: Tree, playouts: int) -> None:
    tree.used[NODES], tree.used[ARMS], tree.used[SLOTS] = 0, 0, _slots(playouts)
    for slot in range(tree.used[SLOTS]):
        tree.nodes[slot, KEY] = 0
    for seat in range(len(tree.ranges)):
        tree.ranges[seat, 0], tree.ranges[seat, 1] = math.inf, -math.inf


def _node(tree: Tree, key: int, choices: int) -> int:
    """Return the node of a key, which is added if it is new. -1 if there is no room."""
    nodes, used = tree.nodes, tree.used
    slot = (key >> 1) & (used[SLOTS] - 1)
    while nodes[slot, KEY]:
        if nodes[slot, KEY] == key and nodes[slot, CHOICES] == choices:
            return int(slot)
        slot = (slot + 1) & (used[SLOTS] - 1)
    if 2 * used[NODES] >= used[SLOTS] or used[ARMS] + choices > len(tree.arms):
        return -1
    nodes[slot, KEY], nodes[slot, FIRST], nodes[slot, CHOICES], nodes[slot, VISITS] = key, used[ARMS], choices, 0
    nodes[slot, MET] = 0
    for arm in range(used[ARMS], used[ARMS] + choices):
        tree.arms[arm, 0] = tree.arms[arm, 1] = 0.0
    used[NODES], used[ARMS] = used[NODES] + 1, used[ARMS] + choices
    return int(slot)


def _key(w: Frame, origin: Snapshot) -> int:
    if w.remembers:
        return w.memories[w.asked] | 1
    key = w.calls
    for index in range(w.position_size + w.calls):
        word = origin.position[index] if index < w.position_size else w.script[index - w.position_size]
        high, low = wide_product(key ^ word ^ GOLDEN, GOLDEN)
        key = high ^ low
    return mixed(key) | 1


def _select(w: Frame, tree: Tree, node: int, seat: int, wanted: int) -> int:
    """Return the arm to try, by UCB1 unless one is wanted.

    Its visit counts at once, so that a loop in one playout tries another way.
    """
    arms, first, choices, visits = (
        tree.arms,
        tree.nodes[node, FIRST],
        tree.nodes[node, CHOICES],
        tree.nodes[node, VISITS],
    )
    chosen = 0
    if visits < choices:
        untried = below(w, Source.PLAYER, choices - visits)
        while untried or arms[first + chosen, 0]:
            untried, chosen = untried - (arms[first + chosen, 0] == 0.0), chosen + 1
    elif wanted >= 0:
        chosen = wanted
    else:
        spread = tree.ranges[seat, 1] - tree.ranges[seat, 0]
        reach, most = EXPLORATION * (spread if spread > 0.0 else 1.0) * math.sqrt(math.log(visits)), -math.inf
        arm = below(w, Source.PLAYER, choices)  # so that no option gains by being first among equals
        for _ in range(choices):
            share = 1.0 / arms[first + arm, 0]
            if (promise := arms[first + arm, 1] * share + reach * math.sqrt(share)) > most:
                most, chosen = promise, arm
            arm = arm + 1 if arm + 1 < choices else 0
    tree.nodes[node, VISITS] += 1
    arms[first + chosen, 0] += 1.0
    tree.path[tree.used[DEPTH], 0], tree.path[tree.used[DEPTH], 1] = first + chosen, seat
    tree.used[DEPTH] += 1
    return chosen


def _play_out(mind: Imagination, tree: Tree, calls: Calls, advised: bool) -> None:
    """Follow the tree until a new node has been tried, and then play on without it.

    In playouts that are `advised` by a strategy, a node follows it until it has been met often enough to learn.
    """
    w, in_tree, steps = mind.world, True, 0
    while True:
        if halts(w, calls, Entry.IMAGINED_STEP):
            node = _node(tree, _key(w, mind.origin), w.choices) if in_tree else -1
            if advised and (node < 0 or _is_young(tree, node)):
                halts(mind.playout, calls, Entry.ADVICE)
                in_tree = False
                answer(w, mind.origin, w.advice)
                continue
            arm = below(w, Source.PLAYER, w.choices) if node < 0 else _select(w, tree, node, w.asked, -1)
            in_tree = node >= 0 and tree.nodes[node, VISITS] > 1 and tree.used[DEPTH] < DEEPEST
            answer(w, mind.origin, nth_legal(w, arm))
            continue
        steps = counted(w, steps)
        if not goes_on(w):
            return
        if not in_tree:
            halts(mind.playout, calls, Entry.PLAYOUT)
            return
        save(w, mind.origin)


def _is_young(tree: Tree, node: int) -> bool:
    tree.nodes[node, MET] += 1
    return bool(tree.nodes[node, MET] <= APPRENTICESHIP * tree.nodes[node, CHOICES])


def _learn(w: Frame, tree: Tree) -> None:
    ranges = tree.ranges
    for seat in range(w.players):
        result = _score(w, seat, ranges[seat, 0]) if tree.for_score else _share(w, seat)
        ranges[seat, 0], ranges[seat, 1], ranges[seat, 2] = (
            min(ranges[seat, 0], result),
            max(ranges[seat, 1], result),
            result,
        )
    for depth in range(tree.used[DEPTH]):
        tree.arms[tree.path[depth, 0], 1] += ranges[tree.path[depth, 1], 2]


def _share(w: Frame, seat: int) -> float:
    if w.winners:
        return ((w.winners >> seat) & 1) / bit_count(w.winners)
    return 0.0 if w.cooperative or w.players == 1 else 1.0 / w.players


def _score(w: Frame, seat: int, least: float) -> float:
    if not is_over(w):
        return min(least, 0.0)
    total = 0.0
    for other in range(w.players if w.cooperative else 0):
        total += w.scores[other]
    return total if w.cooperative else w.scores[seat]


def _most_tried(w: Frame, tree: Tree, root: int) -> int:
    """Return the arm with the most visits. One more visit is luck, so then the better results decide, and then lot."""
    arms, first, choices = tree.arms, tree.nodes[root, FIRST], tree.nodes[root, CHOICES]
    chosen, equals = 0, 1
    for arm in range(1, choices):
        lead = arms[first + arm, 0] - arms[first + chosen, 0]
        if abs(lead) <= 1.0 and arms[first + arm, 0] and arms[first + chosen, 0]:
            lead = arms[first + arm, 1] / arms[first + arm, 0] - arms[first + chosen, 1] / arms[first + chosen, 0]
        equals = 1 if lead > 0.0 else equals + (lead == 0.0)
        if lead > 0.0 or (lead == 0.0 and below(w, Source.PLAYER, equals) == 0):
            chosen = arm
    return chosen
