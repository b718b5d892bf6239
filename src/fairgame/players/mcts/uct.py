"""The main loop of the search: UCT, in which every seat maximises its own reward.

A node is keyed by the position and the script of its step or, with secrets, by the information state of the seat that
chooses. So chance needs no nodes of its own, transpositions share their statistics, and no seat acts on a secret. Where
no chance follows a choice, the tree caches where it leads, and the rules are not run again.

With `search(like=player)` the search is "advised": that player is the rollout policy, and its choice at the root is
a baseline that another option has to beat clearly.
"""

import math

from fairgame.engine.runtime.frame import Frame, Source
from fairgame.engine.runtime.game_loop import count_step, is_over, is_running
from fairgame.engine.runtime.offers import nth_legal
from fairgame.engine.runtime.primitives import bit_count, wide_product
from fairgame.engine.runtime.rng import GOLDEN_GAMMA, mix64, random_below, random_bits
from fairgame.players.mcts.determinize import Determinizer, clear_seeds, copy_real_step, observe, sample_world
from fairgame.players.mcts.tree import (
    MAX_DEPTH,
    MAX_SAVED_SCRIPT,
    Arm,
    Link,
    Node,
    Reward,
    Size,
    Tree,
    backpropagate,
    clear,
    find_or_add,
    most_visited,
    select,
)
from fairgame.players.stepping import Dispatch, Entry, Signal, Snapshot, answer, run_entry, save

ROOT_KEY = 1
BASELINE_EVERY = 4  # one playout in so many tries the advised option
BASELINE_MARGIN = 1.0  # the lead that beats it: two standard errors, if rewards lie at the two ends of their range
VISITS_BEFORE_EXPANDING = 10  # for each option. Until then, a node of an advised search follows the strategy


def search(real: Frame, origin: Snapshot, sampler: Determinizer, tree: Tree, dispatch: Dispatch) -> int:
    """Return the option that `search` takes in a halted frame. `origin` is the start of its step."""
    world = sampler.world
    first = real.first_argument[real.player]  # the arguments are those of `kinds.search`: n, turns and like
    playouts, horizon = real.arguments[first], real.arguments[first + 1]
    advised = real.arguments[first + 2] != 0
    start_turn = max(real.turns, real.max_turns - horizon)  # so that the turn limit ends a playout at the horizon
    world.rotation = real.rotation
    world.searcher = real.player
    world.player_stream = mix64(random_bits(real, Source.PLAYER))
    chance_seed = world.table_stream = random_bits(world, Source.PLAYER)
    clear(tree, playouts)
    if world.remembers:
        observe(real, origin, sampler, dispatch)
    root = find_or_add(tree, ROOT_KEY, real)
    baseline = -1  # the advised arm
    for playout in range(playouts):
        if dispatch.signals[Signal.STOP]:
            break
        if world.remembers and not sample_world(real, sampler, dispatch):
            dispatch.signals[Signal.SAMPLING_FAILURES] += 1
            break
        if advised and baseline < 0:
            baseline = _advised_arm(real, origin, sampler, dispatch)
        world.turns = start_turn
        tree.sizes[Size.DEPTH] = 0
        arm = select(world, tree, root, -1 if playout % BASELINE_EVERY else baseline)
        # Common random numbers: the k-th visit of every root arm meets the same chance, which reduces variance.
        world.table_stream = mix64(chance_seed ^ int(tree.arms[arm, Arm.VISITS]))
        node, arm = _descend(world, tree, root, arm)
        target = tree.links[arm, Link.TARGET]
        if target < 0:
            for seat in range(world.players):
                tree.rewards[seat, Reward.LATEST] = tree.terminals[-1 - target, seat]
        else:
            if node != root:
                _load_step(sampler, tree, node)
            elif not world.remembers:
                copy_real_step(real, origin, sampler)
            _play_out(sampler, tree, dispatch, arm, advised)
        backpropagate(tree)
    if world.remembers:
        clear_seeds(sampler)
    chosen = most_visited(world, tree, root)
    if baseline >= 0 and not _beats_baseline(tree, real.asked, chosen, baseline):
        chosen = baseline
    return int(tree.links[chosen, Link.OPTION])


def _advised_arm(real: Frame, origin: Snapshot, sampler: Determinizer, dispatch: Dispatch) -> int:
    """Return the root's arm for the option that the rollout strategy would take."""
    if not sampler.world.remembers:  # with secrets, the sampled world has halted at the choice already
        copy_real_step(real, origin, sampler)
        run_entry(sampler.world, dispatch, Entry.SIMULATED_STEP)
    advice = _rollout_choice(sampler, dispatch, True)
    arm = 0
    while nth_legal(real, arm) != advice:
        arm += 1
    return arm


def _beats_baseline(tree: Tree, seat: int, chosen: int, baseline: int) -> bool:
    """Return whether a root arm did better than the advised one by more than sampling error would explain."""
    arms = tree.arms
    if not arms[baseline, Arm.VISITS]:
        return False
    spread = tree.rewards[seat, Reward.MAX] - tree.rewards[seat, Reward.MIN]
    error = spread * math.sqrt(1 / arms[chosen, Arm.VISITS] + 1 / arms[baseline, Arm.VISITS])
    return bool(arms[chosen, Arm.MEAN] - arms[baseline, Arm.MEAN] > BASELINE_MARGIN * error)


def _descend(world: Frame, tree: Tree, node: int, arm: int) -> tuple[int, int]:
    """Follow arms whose target node is cached, without running the rules. Return the last node, and its chosen arm."""
    while tree.links[arm, Link.TARGET] > 0 and tree.sizes[Size.DEPTH] < MAX_DEPTH:
        node = tree.links[arm, Link.TARGET] - 1
        arm = select(world, tree, node, -1)
    return node, arm


def _play_out(sampler: Determinizer, tree: Tree, dispatch: Dispatch, arm: int, advised: bool) -> None:
    """Take an arm, follow the tree until a new node has been tried, roll out from there, and set the latest rewards."""
    world = sampler.world
    in_tree = tree.sizes[Size.DEPTH] < MAX_DEPTH
    steps = 0
    stream = world.table_stream  # while the world's stream equals this, no chance has followed the arm
    answer(world, sampler.origin, tree.links[arm, Link.OPTION])
    while True:
        if run_entry(world, dispatch, Entry.SIMULATED_STEP):
            node = find_or_add(tree, _node_key(world, sampler.origin), world) if in_tree else -1
            if node >= 0 and advised:
                tree.nodes[node, Node.ENCOUNTERS] += 1
            if node < 0 or (advised and not _is_expanded(tree, node)):
                in_tree = False
                arm = -1
                answer(world, sampler.origin, _rollout_choice(sampler, dispatch, advised))
                continue
            if world.table_stream == stream and _save_step(sampler, tree, node):
                tree.links[arm, Link.TARGET] = 1 + node
            arm = select(world, tree, node, -1)
            stream = world.table_stream
            in_tree = tree.nodes[node, Node.VISITS] > 1 and tree.sizes[Size.DEPTH] < MAX_DEPTH
            answer(world, sampler.origin, tree.links[arm, Link.OPTION])
            continue
        steps = count_step(world, steps)
        if not is_running(world):
            break
        if not in_tree:
            world.scripted = 0
            run_entry(sampler.rollout, dispatch, Entry.ROLLOUT)
            arm = -1
            break
        save(world, sampler.origin)
    deterministic = is_over(world) and world.table_stream == stream and not world.remembers
    _set_rewards(world, tree, arm if deterministic else -1)


def _rollout_choice(sampler: Determinizer, dispatch: Dispatch, advised: bool) -> int:
    """Return the rollout policy's option at the choice where the world has halted."""
    if not advised:
        return nth_legal(sampler.world, random_below(sampler.world, Source.PLAYER, sampler.world.choices))
    calls = sampler.world.calls
    run_entry(sampler.rollout, dispatch, Entry.ADVICE)
    sampler.world.calls = calls  # a trained policy records its draws, which are no part of the step
    return sampler.world.advice


def _node_key(world: Frame, origin: Snapshot) -> int:
    """Return the hash that identifies the choice where the world has halted. It is odd, and so never 0."""
    if world.remembers:
        return world.info_state_hash[world.asked] | 1
    key = world.calls
    for index in range(world.position_size + world.calls):
        value = origin.position[index] if index < world.position_size else world.script[index - world.position_size]
        high, low = wide_product(key ^ value ^ GOLDEN_GAMMA, GOLDEN_GAMMA)
        key = high ^ low
    return mix64(key) | 1


def _is_expanded(tree: Tree, node: int) -> bool:
    return bool(tree.nodes[node, Node.ENCOUNTERS] > VISITS_BEFORE_EXPANDING * tree.nodes[node, Node.ARM_COUNT])


def _save_step(sampler: Determinizer, tree: Tree, node: int) -> bool:
    """Save the step of a node that was just added, if there is room. Return whether the node has a saved step."""
    world = sampler.world
    row = tree.sizes[Size.NODES] - 1
    is_new = not (tree.nodes[node, Node.VISITS] or tree.nodes[node, Node.ENCOUNTERS])
    if is_new and row < len(tree.saved_steps) and world.calls <= MAX_SAVED_SCRIPT:
        tree.nodes[node, Node.SAVED_ROW] = row
        for index in range(world.position_size):
            tree.saved_steps[row, index] = sampler.origin.position[index]
        tree.saved_steps[row, world.position_size] = world.calls
        for entry in range(world.calls):
            tree.saved_steps[row, world.position_size + 1 + entry] = world.script[entry]
    return bool(tree.nodes[node, Node.SAVED_ROW] >= 0)


def _load_step(sampler: Determinizer, tree: Tree, node: int) -> None:
    """Load a node's saved step, so that `answer` goes on from that node."""
    world = sampler.world
    row = tree.nodes[node, Node.SAVED_ROW]
    world.calls = tree.saved_steps[row, world.position_size]
    for index in range(world.position_size):
        sampler.origin.position[index] = tree.saved_steps[row, index]
    for entry in range(world.calls):
        world.script[entry] = tree.saved_steps[row, world.position_size + 1 + entry]


def _set_rewards(world: Frame, tree: Tree, terminal_arm: int) -> None:
    """Set each seat's latest reward. Cache them for `terminal_arm`, which always ends this way, unless it is -1."""
    for seat in range(world.players):
        if tree.for_score:
            tree.rewards[seat, Reward.LATEST] = _score_reward(world, seat, tree.rewards[seat, Reward.MIN])
        else:
            tree.rewards[seat, Reward.LATEST] = _win_reward(world, seat)
    row = tree.sizes[Size.TERMINALS]
    if terminal_arm >= 0 and row < len(tree.terminals):
        tree.links[terminal_arm, Link.TARGET] = -1 - row
        tree.sizes[Size.TERMINALS] = row + 1
        for seat in range(world.players):
            tree.terminals[row, seat] = tree.rewards[seat, Reward.LATEST]


def _win_reward(world: Frame, seat: int) -> float:
    """Return a seat's share of the win. With no winner rivals share equally, and a team or a lone seat gets nothing."""
    if world.winners:
        return ((world.winners >> seat) & 1) / bit_count(world.winners)
    return 0.0 if world.cooperative or world.players == 1 else 1.0 / world.players


def _score_reward(world: Frame, seat: int, lowest_seen: float) -> float:
    """Return a seat's score, or its team's total. An unfinished game is no better than any other, nor than 0."""
    if not is_over(world):
        return min(lowest_seen, 0.0)
    if not world.cooperative:
        return world.scores[seat]
    total = 0.0
    for other in range(world.players):
        total += world.scores[other]
    return total
