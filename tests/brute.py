"""A slow and obvious reference solver. It shares no code with fairgame's: it has its own table and dense matrices."""

import copy
from collections import Counter
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np


class ScriptExhausted(Exception):
    """Raised when a step needs more outcomes than its script has.

    `seat` is the seat that chooses, or None for chance, and then `ways` has each outcome's weight.
    """

    def __init__(self, ways, seat=None, memory=None):
        self.ways = ways
        self.seat = seat
        self.memory = memory


class ScriptedChance:
    """Chance that reads its outcomes from a script."""

    def __init__(self, script):
        self.script = script

    def next(self, ways, seat=None, memory=None):
        if not self.script:
            raise ScriptExhausted(ways, seat, memory)
        return self.script.pop(0)

    def pick(self, weights):
        weights = [1] * weights if isinstance(weights, int) else weights
        return self.next({index: weight for index, weight in enumerate(weights) if weight})

    def chance(self, k, n=1):
        return self.pick([n - k, k]) == 1


class Ask(ScriptedChance):
    """The stand-in for the `ask` that a strategy is given."""

    def __init__(self, script, seat, decision, options):
        self.script = script
        self.seat = seat
        self.decision = decision
        self.options = options

    def about(self, decision):
        return decision is self.decision

    def legal(self, option):
        return option in self.options

    def random(self):
        return self.options[self.pick(len(self.options))]


class Table(ScriptedChance):
    """The stand-in for the `table` of one step. Afterwards it holds what the step did."""

    def __init__(self, game_tree, state, seat, out, script):
        self.script = script
        self.game_tree = game_tree
        self.s = state
        self.seat = seat
        self.out = set(out)
        self.offers = set()
        self.notes = []
        self.seen = []
        self.turn = False
        self.over = False
        self.winners = set()
        self.scores = [0.0] * game_tree.seats

    def roll(self, sides):
        return self.pick(sides) + 1

    def draw(self, counts):
        counts[drawn := self.pick(counts)] -= 1
        return drawn

    def shuffle(self, array):
        left = list(array)
        for place in range(len(array)):
            array[place] = left.pop(self.pick(len(left)))

    def offer(self, option, when=True):
        if when:
            self.offers.add(int(option))

    def choose(self, decision, seat=None):
        count = len(decision) if isinstance(decision, type) else len(decision.option_names(self.game_tree.rules))
        return self._decide(decision, seat, list(range(count)))

    def choose_offered(self, decision, seat=None, otherwise=None):
        options = sorted(self.offers)
        self.offers = set()
        return self._decide(decision, seat, options) if options else otherwise

    def _decide(self, decision, seat, options):
        seat = self.seat if seat is None else seat
        play = self.game_tree.plays[seat]
        ask = Ask(self.script, seat, decision, options)
        if len(options) == 1:
            return options[0]
        if play.name == "random":
            return ask.random()
        view = self.game_tree.view(self.s, seat)
        if play.name == "best":
            self.seen.append((seat, frozen(view), id(decision), tuple(options)))
            self.seen.append((seat, self.next(dict.fromkeys(options), seat, self.seen)))
            return self.seen[-1][1]
        strategy = self.game_tree.game.strategies[play.name].function
        return int(strategy(view, self.game_tree.rules, ask, **dict(play.arguments)))

    def note(self, event, value=1, label=0, seat=None):
        self.notes.append((event.index, int(label), float(value)))

    def end_turn(self, seat=None):
        others = [(self.seat + step) % self.game_tree.seats for step in range(1, self.game_tree.seats + 1)]
        self.turn = True
        self.seat = next(filter(self.playing, others), others[0]) if seat is None else seat

    def eliminate(self, seat):
        self.out.add(seat)

    def playing(self, seat):
        return seat not in self.out

    def win(self, seat):
        self.over = True
        self.winners |= set(range(self.game_tree.seats)) if self.game_tree.game.cooperative else {seat}

    def score(self, seat, points):
        self.scores[seat] = float(points)

    def end(self, scores=None):
        self.over = True
        if scores is not None:
            self.scores = [float(score) for score in scores]
            top = [seat for seat, score in enumerate(self.scores) if score == max(self.scores)]
            if len(top) < len(scores) or len(scores) == 1:  # a tie of all is a draw
                for seat in top:
                    self.win(seat)


def frozen(state):
    """Return a state as a hashable value."""
    return tuple((name, tuple(np.ravel(value).tolist())) for name, value in vars(state).items())


@dataclass
class Branching:
    """An inner node of a step's tree: chance, with a probability for each way, or a seat's open choice."""

    seat: int | None
    ways: list
    memory: list | None


class GameTree:
    """Every position of a match, each with the tree of its step. A leaf is the table after the step."""

    def __init__(self, match):
        self.game = match.game
        self.rules = match.rules
        self.seats = match.seats
        self.plays = match.players
        self.fields = match.game.state.__fields__
        start = SimpleNamespace(**{name: self._initial_value(name) for name in self.fields})
        self.positions = [(start, 0, (), False)]
        self.numbers = {}
        self.trees = []
        for position in self.positions:
            self.trees.append(self._tree(position, []))

    def view(self, state, seat):
        """Return a copy of a state, with 0 for all that a seat cannot see."""
        view = copy.deepcopy(state)
        for name, field in self.fields.items():
            if field.hidden:
                setattr(view, name, getattr(view, name) * 0)
            if field.private:
                getattr(view, name)[np.arange(self.seats) != seat] = 0
        return view

    def _initial_value(self, name):
        value = self.fields[name].initial_value(self.rules)
        return value.copy() if self.fields[name].is_array else value.item()

    def _tree(self, position, script):
        """Return the tree of a position's step after this script, and add the new positions that it reaches."""
        state, seat, out, begun = position
        table = Table(self, copy.deepcopy(state), seat, out, list(script))
        try:
            self.game.functions.get("step" if begun else "setup", lambda *_: None)(table.s, self.rules, table)
        except ScriptExhausted as fork:
            total = sum(fork.ways.values()) if fork.seat is None else None
            ways = [(total and share / total, self._tree(position, [*script, way])) for way, share in fork.ways.items()]
            return Branching(fork.seat, ways, fork.memory)
        table.turn = begun and (table.turn or table.over)
        table.target = None
        if not table.over:
            vars(table.s).update(
                {name: self._initial_value(name) for name, field in self.fields.items() if field.scratch}
            )
            key = frozen(table.s), table.seat, tuple(sorted(table.out))
            if key not in self.numbers:
                self.numbers[key] = len(self.positions)
                self.positions.append((table.s, *key[1:], True))
            table.target = self.numbers[key]
        return table


def leaves(tree, chance=1.0):
    """Return each leaf of a tree of chance, with its probability."""
    if isinstance(tree, Table):
        return [(chance, tree)]
    return [leaf for share, way in tree.ways for leaf in leaves(way, chance * share)]


def win_share(leaf, seat):
    return (seat in leaf.winners) / max(len(leaf.winners), 1)


class BruteSolver:
    """Computes the metrics of fixed strategies from the first 65,536 steps, by squaring the transition matrix."""

    def __init__(self, match):
        self.match = match
        self.steps = [leaves(tree) for tree in GameTree(match).trees]
        self.size = len(self.steps)

    def sums(self, reward, goes_on=lambda leaf: True):
        """Return the expected sum of rewards from each position, or None if it is still growing."""
        transitions = np.zeros((self.size, self.size))
        for place, step in enumerate(self.steps):
            for chance, leaf in step:
                if leaf.target is not None and goes_on(leaf):
                    transitions[place, leaf.target] += chance
        rewards = [
            [sum(chance * f(reward(leaf)) for chance, leaf in step) for f in (float, abs)] for step in self.steps
        ]
        totals = np.array(rewards, float)
        for _ in range(16):
            more = transitions @ totals
            transitions = transitions @ transitions
            totals += more
        return totals[:, 0] if more[0, 1] < 1e-6 else None

    def mean(self, reward, **options):
        sums = self.sums(reward, **options)
        return None if sums is None else sums[0]

    def noted(self, leaf, metric):
        """Return the values that a step noted for a metric's event and label."""
        slot = self.match.catalogue.slots[metric.index]
        labels = self.match.catalogue.labels[slot.event.index]
        wanted = None if slot.label is None else labels.first + labels.names.index(slot.label)
        return [value for event, label, value in leaf.notes if event == slot.event.index and wanted in (None, label)]

    def value(self, metric):
        finished = self.mean(lambda leaf: leaf.over)
        match metric.kind:
            case "win_seat":
                return self.mean(lambda leaf: win_share(leaf, metric.index))
            case "win" | "draw":
                return self.mean(lambda leaf: leaf.over and bool(leaf.winners) == (metric.kind == "win"))
            case "unfinished":
                return 1 - finished
            case "seat_gap":
                return np.ptp([self.mean(lambda leaf, s=s: win_share(leaf, s)) for s in range(self.match.seats)])
            case "score":
                return self.mean(lambda leaf: leaf.scores[metric.index]) / finished if finished else None
            case "turns":
                ends = self.sums(lambda leaf: leaf.over)
                total = self.mean(lambda leaf: (1 if leaf.over else ends[leaf.target]) if leaf.turn else 0)
                return total / finished if finished else None
            case "ever":
                hit = lambda leaf: any(self.noted(leaf, metric))  # noqa: E731
                return self.mean(hit, goes_on=lambda leaf: not hit(leaf))
        total = self.mean(lambda leaf: sum(self.noted(leaf, metric)))
        if metric.kind == "per_game":
            return total
        notes = self.mean(lambda leaf: len(self.noted(leaf, metric)))
        return total / notes if notes else None

    def truncated_outcomes(self, max_turns, reward=lambda leaf: 0):
        """Return the probability of each (finished, turns, sum of rewards), in games stopped at `max_turns`."""
        going = Counter({(0, 0, 0): 1.0})
        done = Counter()
        while sum(going.values()) > 1e-13:
            going, before = Counter(), going
            for (place, turns, total), mass in before.items():
                for chance, leaf in self.steps[place]:
                    after = turns + leaf.turn, total + reward(leaf)
                    if leaf.over or after[0] == max_turns:
                        done[leaf.over, *after] += mass * chance
                    else:
                        going[leaf.target, *after] += mass * chance
        return done
