"""A slow and obvious solver that shares no code with fairgame's: its own table, its own search, dense matrices."""

import copy
from collections import Counter
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np


class Fork(Exception):
    """The script ran out. `seat` is None for chance, and then `ways` has each outcome's weight."""

    def __init__(self, ways, seat=None, knows=None):
        self.ways, self.seat, self.knows = ways, seat, knows


class Luck:
    def __init__(self, script):
        self.script = script

    def next(self, ways, seat=None, knows=None):
        if not self.script:
            raise Fork(ways, seat, knows)
        return self.script.pop(0)

    def pick(self, weights):
        weights = [1] * weights if isinstance(weights, int) else weights
        return self.next({index: weight for index, weight in enumerate(weights) if weight})

    def chance(self, k, n=1):
        return self.pick([n - k, k]) == 1


class Ask(Luck):
    def __init__(self, script, seat, decision, options):
        self.script, self.seat, self.decision, self.options = script, seat, decision, options

    def about(self, decision):
        return decision is self.decision

    def legal(self, option):
        return option in self.options

    def random(self):
        return self.options[self.pick(len(self.options))]


class Table(Luck):
    def __init__(self, world, state, seat, out, script):
        self.script, self.world, self.s, self.seat, self.out = script, world, state, seat, set(out)
        self.offers, self.notes, self.seen = set(), [], []
        self.turn, self.over, self.winners, self.scores = False, False, set(), [0.0] * world.seats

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
        self.offers |= {int(option)} if when else set()

    def choose(self, decision, seat=None):
        count = len(decision) if isinstance(decision, type) else len(decision.option_names(self.world.rules))
        return self._decide(decision, seat, list(range(count)))

    def choose_offered(self, decision, seat=None, otherwise=None):
        options, self.offers = sorted(self.offers), set()
        return self._decide(decision, seat, options) if options else otherwise

    def _decide(self, decision, seat, options):
        seat = self.seat if seat is None else seat
        play, ask = self.world.plays[seat], Ask(self.script, seat, decision, options)
        if len(options) == 1:
            return options[0]
        if play.name == "random":
            return ask.random()
        view = self.world.view(self.s, seat)
        if play.name == "best":
            self.seen.append((seat, frozen(view), id(decision), tuple(options)))
            self.seen.append((seat, self.next(dict.fromkeys(options), seat, self.seen)))
            return self.seen[-1][1]
        strategy = self.world.game.strategies[play.name].function
        return int(strategy(view, self.world.rules, ask, **dict(play.arguments)))

    def note(self, event, value=1, label=0, seat=None):
        self.notes.append((event.index, int(label), float(value)))

    def end_turn(self, seat=None):
        others = [(self.seat + step) % self.world.seats for step in range(1, self.world.seats + 1)]
        self.turn, self.seat = True, next(filter(self.playing, others), others[0]) if seat is None else seat

    def eliminate(self, seat):
        self.out.add(seat)

    def playing(self, seat):
        return seat not in self.out

    def win(self, seat):
        self.over = True
        self.winners |= set(range(self.world.seats)) if self.world.game.cooperative else {seat}

    def score(self, seat, points):
        self.scores[seat] = float(points)

    def end(self, scores=None):
        self.over = True
        if scores is not None:
            self.scores = [float(score) for score in scores]
            top = [seat for seat, score in enumerate(self.scores) if score == max(self.scores)]
            for seat in top if len(top) < len(scores) or len(scores) == 1 else []:
                self.win(seat)


def frozen(state):
    return tuple((name, tuple(np.ravel(value).tolist())) for name, value in vars(state).items())


@dataclass
class Branching:
    """Chance, with a probability for each way, or a seat's open choice."""

    seat: int | None
    ways: list
    knows: list | None


class World:
    """Every position of a match, each with the tree of its step. A leaf is the table after the step."""

    def __init__(self, match):
        self.game, self.rules, self.seats, self.plays = match.game, match.rules, match.seats, match.players
        self.fields = match.game.state.__fields__
        start = SimpleNamespace(**{name: self._first(name) for name in self.fields})
        self.positions, self.numbers, self.trees = [(start, 0, (), False)], {}, []
        for position in self.positions:
            self.trees.append(self._tree(position, []))

    def view(self, state, seat):
        view = copy.deepcopy(state)
        for name, field in self.fields.items():
            if field.hidden:
                setattr(view, name, getattr(view, name) * 0)
            if field.private:
                getattr(view, name)[np.arange(self.seats) != seat] = 0
        return view

    def _first(self, name):
        value = self.fields[name].first_value(self.rules)
        return value.copy() if self.fields[name].is_array else value.item()

    def _tree(self, position, script):
        state, seat, out, begun = position
        table = Table(self, copy.deepcopy(state), seat, out, list(script))
        try:
            self.game.functions.get("step" if begun else "setup", lambda *_: None)(table.s, self.rules, table)
        except Fork as fork:
            total = sum(fork.ways.values()) if fork.seat is None else None
            ways = [(total and share / total, self._tree(position, [*script, way])) for way, share in fork.ways.items()]
            return Branching(fork.seat, ways, fork.knows)
        table.turn, table.target = begun and (table.turn or table.over), None
        if not table.over:
            vars(table.s).update({name: self._first(name) for name, field in self.fields.items() if field.scratch})
            key = frozen(table.s), table.seat, tuple(sorted(table.out))
            if key not in self.numbers:
                self.numbers[key] = len(self.positions)
                self.positions.append((table.s, *key[1:], True))
            table.target = self.numbers[key]
        return table


def leaves(tree, chance=1.0):
    if isinstance(tree, Table):
        return [(chance, tree)]
    return [leaf for share, way in tree.ways for leaf in leaves(way, chance * share)]


def share_of(leaf, seat):
    return (seat in leaf.winners) / max(len(leaf.winners), 1)


class Brute:
    """The metrics of fixed strategies, from the first 65,536 steps."""

    def __init__(self, match):
        self.match, self.steps = match, [leaves(tree) for tree in World(match).trees]
        self.size = len(self.steps)

    def sums(self, gain, goes_on=lambda leaf: True):
        """Return the mean sum of gains from each position, or None if it is still growing."""
        moves = np.zeros((self.size, self.size))
        for place, step in enumerate(self.steps):
            for chance, leaf in step:
                if leaf.target is not None and goes_on(leaf):
                    moves[place, leaf.target] += chance
        gains = [[sum(chance * f(gain(leaf)) for chance, leaf in step) for f in (float, abs)] for step in self.steps]
        totals = np.array(gains, float)
        for _ in range(16):
            more, moves = moves @ totals, moves @ moves
            totals += more
        return totals[:, 0] if more[0, 1] < 1e-6 else None

    def mean(self, gain, **options):
        sums = self.sums(gain, **options)
        return None if sums is None else sums[0]

    def noted(self, leaf, metric):
        slot = self.match.catalogue.slots[metric.index]
        labels = self.match.catalogue.labels[slot.event.index]
        wanted = None if slot.label is None else labels.first + labels.names.index(slot.label)
        return [value for event, label, value in leaf.notes if event == slot.event.index and wanted in (None, label)]

    def value(self, metric):
        finished = self.mean(lambda leaf: leaf.over)
        match metric.kind:
            case "win_seat":
                return self.mean(lambda leaf: share_of(leaf, metric.index))
            case "win" | "draw":
                return self.mean(lambda leaf: leaf.over and bool(leaf.winners) == (metric.kind == "win"))
            case "unfinished":
                return 1 - finished
            case "seat_gap":
                return np.ptp([self.mean(lambda leaf, s=s: share_of(leaf, s)) for s in range(self.match.seats)])
            case "score":
                return self.mean(lambda leaf: leaf.scores[metric.index]) / finished if finished else None
            case "turns":
                ends = self.sums(lambda leaf: leaf.over)
                total = self.mean(lambda leaf: leaf.turn * (1 if leaf.over else ends[leaf.target]))
                return total / finished if finished else None
            case "ever":
                hit = lambda leaf: any(self.noted(leaf, metric))  # noqa: E731
                return self.mean(hit, goes_on=lambda leaf: not hit(leaf))
        total = self.mean(lambda leaf: sum(self.noted(leaf, metric)))
        if metric.kind == "per_game":
            return total
        notes = self.mean(lambda leaf: len(self.noted(leaf, metric)))
        return total / notes if notes else None

    def played(self, most_turns, gain=lambda leaf: 0):
        """Return the chance of each (finished, turns, sum of gains), for games that are stopped after so many turns."""
        going, done = Counter({(0, 0, 0): 1.0}), Counter()
        while sum(going.values()) > 1e-13:
            going, before = Counter(), going
            for (place, turns, total), mass in before.items():
                for chance, leaf in self.steps[place]:
                    after = turns + leaf.turn, total + gain(leaf)
                    if leaf.over or after[0] == most_turns:
                        done[leaf.over, *after] += mass * chance
                    else:
                        going[leaf.target, *after] += mass * chance
        return done
