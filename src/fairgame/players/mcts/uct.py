"""Monte Carlo tree search (UCT), in which every seat plays for its own result.

A node is a situation: the position and the script, or with secrets the memory of the seat that chooses. So chance needs
no nodes of its own, lines of play that meet share what is known, and no seat acts on a secret. Where no chance follows
a choice, the tree remembers where it leads, and the rules are not run again.
"""

import math

from fairgame.engine.runtime.choices import nth_legal
from fairgame.engine.runtime.frame import Frame, Source
from fairgame.engine.runtime.games import counted, goes_on, is_over
from fairgame.engine.runtime.primitives import bit_count, wide_product
from fairgame.engine.runtime.streams import GOLDEN, below, mixed, next_word
from fairgame.players.mcts.determinize import Determinizer, imagine, put_away, retrace, take_stock
from fairgame.players.mcts.tree import (
    CHOICES,
    DEEPEST,
    DEPTH,
    ENDINGS,
    KEPT,
    KEPT_SCRIPT,
    LATEST,
    LEADS,
    LEAST,
    MEAN,
    MET,
    MOST,
    NODES,
    OPTION,
    TRIES,
    VISITS,
    Tree,
    clear,
    learn,
    most_tried,
    node_of,
    select,
)
from fairgame.players.stepping import Calls, Entry, Mark, Snapshot, answer, halts, save

YARDSTICK = 4  # one playout in so many tries the advised option, which the others must beat
MARGIN = 1.0  # by two standard errors, for results at the two ends of their range
APPRENTICESHIP = 10  # meetings for each option


def search(t: Frame, origin: Snapshot, mind: Determinizer, tree: Tree, calls: Calls) -> int:
    """Return an option for a halted frame."""
    w, first = mind.world, t.first_argument[t.player]
    playouts, turns = t.arguments[first], max(t.turns, t.max_turns - t.arguments[first + 1])
    w.rotation, w.player_stream = t.rotation, mixed(next_word(t, Source.PLAYER))
    w.table_stream, w.searcher = next_word(w, Source.PLAYER), t.player
    clear(tree, playouts)
    if w.remembers:
        take_stock(t, origin, mind, calls)
    root, luck, advised, advice = node_of(tree, 1, t), w.table_stream, t.arguments[first + 2] != 0, -1
    for playout in range(playouts):
        if calls.marks[Mark.STOP]:
            break
        if w.remembers and not imagine(t, mind, calls):
            calls.marks[Mark.BLIND] += 1
            break
        if advised and advice < 0:
            advice = _advised_arm(t, origin, mind, calls)
        w.turns, tree.used[DEPTH] = turns, 0
        arm = select(w, tree, root, -1 if playout % YARDSTICK else advice)
        # The options meet the same dice, try for try, so that less of their difference is luck.
        w.table_stream = mixed(luck ^ int(tree.arms[arm, TRIES]))
        node, arm = _descend(w, tree, root, arm)
        if tree.links[arm, LEADS] < 0:
            for seat in range(w.players):
                tree.results[seat, LATEST] = tree.endings[-1 - tree.links[arm, LEADS], seat]
        else:
            if node != root:
                _recall(mind, tree, node)
            elif not w.remembers:
                retrace(t, origin, mind)
            _play_out(mind, tree, calls, arm, advised)
        learn(tree)
    if w.remembers:
        put_away(mind)
    chosen = most_tried(w, tree, root)
    return int(tree.links[chosen if advice < 0 or _beats(tree, t.asked, chosen, advice) else advice, OPTION])


def _advised_arm(t: Frame, origin: Snapshot, mind: Determinizer, calls: Calls) -> int:
    if not mind.world.remembers:  # an imagined world with secrets has halted at the choice already
        retrace(t, origin, mind)
        halts(mind.world, calls, Entry.IMAGINED_STEP)
    halts(mind.playout, calls, Entry.ADVICE)
    arm = 0
    while nth_legal(t, arm) != mind.world.advice:
        arm += 1
    return arm


def _beats(tree: Tree, seat: int, chosen: int, advice: int) -> bool:
    """Say whether the root's chosen arm did better than the advised one by more than luck would explain."""
    arms, spread = tree.arms, tree.results[seat, MOST] - tree.results[seat, LEAST]
    if not arms[advice, TRIES]:
        return False
    luck = spread * math.sqrt(1 / arms[chosen, TRIES] + 1 / arms[advice, TRIES])
    return bool(arms[chosen, MEAN] - arms[advice, MEAN] > MARGIN * luck)


def _descend(w: Frame, tree: Tree, node: int, arm: int) -> tuple[int, int]:
    """Follow the arms that are known to lead to a node. Return the last node, and the arm taken there."""
    while tree.links[arm, LEADS] > 0 and tree.used[DEPTH] < DEEPEST:
        node = tree.links[arm, LEADS] - 1
        arm = select(w, tree, node, -1)
    return node, arm


def _play_out(mind: Determinizer, tree: Tree, calls: Calls, arm: int, advised: bool) -> None:
    """Take an arm, follow the tree until a new node has been tried, play on without it, and set the latest results.

    In playouts that are `advised` by a strategy, a node follows it until it has been met often enough to learn.
    """
    w, in_tree, steps = mind.world, tree.used[DEPTH] < DEEPEST, 0
    stream = w.table_stream  # while it stays as it is, no chance has followed the arm
    answer(w, mind.origin, tree.links[arm, OPTION])
    while True:
        if halts(w, calls, Entry.IMAGINED_STEP):
            node = node_of(tree, _key(w, mind.origin), w) if in_tree else -1
            if node < 0 or (advised and _is_young(tree, node)):
                in_tree, arm = False, -1
                answer(w, mind.origin, _without_tree(mind, calls, advised))
                continue
            if w.table_stream == stream and _is_kept(mind, tree, node):
                tree.links[arm, LEADS] = 1 + node
            arm, stream = select(w, tree, node, -1), w.table_stream
            in_tree = tree.nodes[node, VISITS] > 1 and tree.used[DEPTH] < DEEPEST
            answer(w, mind.origin, tree.links[arm, OPTION])
            continue
        steps = counted(w, steps)
        if not goes_on(w):
            break
        if not in_tree:
            halts(mind.playout, calls, Entry.PLAYOUT)
            arm = -1
            break
        save(w, mind.origin)
    _judge(w, tree, arm if is_over(w) and w.table_stream == stream and not w.remembers else -1)


def _without_tree(mind: Determinizer, calls: Calls, advised: bool) -> int:
    if not advised:
        return nth_legal(mind.world, below(mind.world, Source.PLAYER, mind.world.choices))
    halts(mind.playout, calls, Entry.ADVICE)
    return mind.world.advice


def _key(w: Frame, origin: Snapshot) -> int:
    if w.remembers:
        return w.info_state_hash[w.asked] | 1
    key = w.calls
    for index in range(w.position_size + w.calls):
        word = origin.position[index] if index < w.position_size else w.script[index - w.position_size]
        high, low = wide_product(key ^ word ^ GOLDEN, GOLDEN)
        key = high ^ low
    return mixed(key) | 1


def _is_young(tree: Tree, node: int) -> bool:
    tree.nodes[node, MET] += 1
    return bool(tree.nodes[node, MET] <= APPRENTICESHIP * tree.nodes[node, CHOICES])


def _is_kept(mind: Determinizer, tree: Tree, node: int) -> bool:
    """Keep what it takes to put the world back at a node that is new, if there is room."""
    w, row = mind.world, tree.used[NODES] - 1
    if not (tree.nodes[node, VISITS] or tree.nodes[node, MET]) and row < len(tree.starts) and w.calls <= KEPT_SCRIPT:
        tree.nodes[node, KEPT], tree.starts[row, w.position_size] = row, w.calls
        for index in range(w.position_size):
            tree.starts[row, index] = mind.origin.position[index]
        for entry in range(w.calls):
            tree.starts[row, w.position_size + 1 + entry] = w.script[entry]
    return bool(tree.nodes[node, KEPT] >= 0)


def _recall(mind: Determinizer, tree: Tree, node: int) -> None:
    w, row = mind.world, tree.nodes[node, KEPT]
    w.calls = tree.starts[row, w.position_size]
    for index in range(w.position_size):
        mind.origin.position[index] = tree.starts[row, index]
    for entry in range(w.calls):
        w.script[entry] = tree.starts[row, w.position_size + 1 + entry]


def _judge(w: Frame, tree: Tree, sure_arm: int) -> None:
    """Set each seat's latest result, and remember them for an arm that is sure to end this way."""
    row = tree.used[ENDINGS]
    for seat in range(w.players):
        tree.results[seat, LATEST] = _score(w, seat, tree.results[seat, LEAST]) if tree.for_score else _share(w, seat)
    if sure_arm >= 0 and row < len(tree.endings):
        tree.links[sure_arm, LEADS], tree.used[ENDINGS] = -1 - row, row + 1
        for seat in range(w.players):
            tree.endings[row, seat] = tree.results[seat, LATEST]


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
