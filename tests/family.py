"""A Hypothesis strategy that generates small rule files.

`rule_files()` yields text for `kit.written`. Every game is free of mistakes, and has at most a few hundred positions
and a few dozen branches a step, so brute force can solve it. Each can be played with any of `PLAYS`.
"""

import textwrap

from hypothesis import strategies as st

PLAYS = ("random", "scripted", "scripted(bias=2)")
TEMPLATE = """
class Rules(fg.Rules):
    players: int = fg.rule({players}, "Seats")
    weights: tuple[int, ...] = fg.rule({weights}, "A loaded die")

class State(fg.State):
    marker: int = {marker}
    again: bool = False
    track: fg.Ints = fg.per_seat(private={private})
    deck: fg.Ints = fg.array(2, start={deck})
    spare: fg.Ints = fg.array(2, start=(0, 1), scratch=True)

game = fg.Game("Generated", Rules, State, max_turns={max_turns}, cooperative={cooperative})
HIT = game.event("hit")
GAIN = game.event("gain", labels=("low", "middle", "high"))
PLACE = game.decision("place", options=3)

@game.decision
class Move(IntEnum):
    STAY = 0
    GO = 1

@game.setup
def setup(s, rules, table):
    me, x = table.seat, 0
{setup}

@game.step
def step(s, rules, table):
    me, x = table.seat, s.marker
{step}

@game.strategy
def scripted(s, rules, ask, bias=1):
{strategy}
    return wish if ask.legal(wish) else ask.random()
"""
# Each of these leaves 0, 1 or 2 in x.
DRAWS_AND_DECISIONS = (
    "x = table.roll(3) - 1",
    "x = table.roll(2)",
    "x = table.pick(2)",
    "x = table.pick(rules.weights)",
    "x = table.pick((1, s.marker, 2))",
    "x = int(table.chance(1, 3))",
    "x = 2 * table.chance(s.track[me], 2)",
    "x = int(table.chance(0.25))",
    "x = table.draw(s.deck) if s.deck.sum() else 2",
    "if s.deck.sum() == 0:\n    s.deck[:] = 1\nx = table.draw(s.deck)",
    "table.shuffle(s.spare)\nx = s.spare[0]",
    "x = int(table.choose(Move))",
    "x = table.choose(PLACE, seat=(me + 1) % rules.players)",
    "for option in range(3):\n    table.offer(option, when=option != x)\nx = table.choose_offered(PLACE)",
    "table.offer(0, x > 0)\ntable.offer(2, s.track[me] > 0)\nx = table.choose_offered(PLACE, otherwise=1)",
)
EFFECTS = (
    "s.track[me] = min(s.track[me] + x, 2)",
    "s.track[me] = (s.track[me] + x) % 3",
    "s.track[(me + 1) % rules.players] = x // 2",
    "s.marker = x",
    "s.marker = max(s.marker, x)",
    "s.marker = (s.marker + 1) % 3",
    "table.note(HIT, x == 1)",
    "table.note(HIT)",
    "table.note(GAIN, x - 1, label=s.marker)",
    "table.note(GAIN, 0.5 * s.track[me], label=x, seat=0)",
)
CONDITIONS = (
    "x == 0",
    "x == 1",
    "x == 2",
    "x > 0",
    "x == s.marker",
    "s.track[me] == 2",
    "s.marker == 1",
    "x > s.track[me]",
)
GAME_ENDINGS = (
    "table.win(me)",
    "table.win((me + x) % rules.players)",
    "table.win(me)\ntable.win(0)",
    "table.end()",
    "table.end(s.track)",
    "table.end([s.track[seat] - 0.5 * x * seat for seat in range(rules.players)])",
    "table.score(me, x - 2)\ntable.win(me)",
    "table.score(0, s.marker)\ntable.end()",
)
ELIMINATION = """\
table.eliminate(me)
left = [seat for seat in range(rules.players) if table.playing(seat)]
if len(left) == 0:
    table.end()
elif len(left) == 1:
    table.win(left[0])
else:
    table.end_turn()"""
TURN_ENDINGS = (
    "table.end_turn()",
    "table.end_turn(me) if x == 1 else table.end_turn()",
    "s.again = x > 0 and not s.again\nif not s.again:\n    table.end_turn()",
    "if table.chance(2, 3):\n    table.end_turn()",
)
# The body of the strategy. Each of these leaves its preferred option in `wish`.
PREFERENCES = (
    "wish = bias",
    "wish = (s.marker + s.track[ask.seat] + bias) % 3",
    "wish = s.track.sum() % 2 if ask.about(Move) else 2",
    "wish = int(ask.chance(bias, 3))",
    "wish = ask.pick((bias, 1, s.marker))",
    "wish = s.spare[0] if ask.chance(0.5) else ask.pick(2)",
)


def _indented(*blocks):
    return textwrap.indent("\n".join(blocks), "    ")


def _conditional(draw, block):
    """Return a block under a randomly drawn condition."""
    return f"if {draw(st.sampled_from(CONDITIONS))}:\n{_indented(block)}"


def _action(draw):
    """Return a chance event or a decision, followed by its effects."""
    effects = draw(st.lists(st.sampled_from(EFFECTS), min_size=1, max_size=2))
    effects = [_conditional(draw, effect) if draw(st.booleans()) else effect for effect in effects]
    return "\n".join([draw(st.sampled_from(DRAWS_AND_DECISIONS)), *effects])


@st.composite
def rule_files(draw, secrets=True):
    """Return the text of a rule file. Without `secrets` it has no private field."""
    step = [_action(draw)]
    for _ in range(draw(st.integers(0, 2))):
        step.append(_conditional(draw, _action(draw)) if draw(st.booleans()) else _action(draw))
    for ending in draw(st.lists(st.sampled_from((*GAME_ENDINGS, ELIMINATION)), min_size=1, max_size=2)):
        step.insert(draw(st.integers(1, len(step))), _conditional(draw, f"{ending}\nreturn"))
    if draw(st.integers(0, 3)) == 3:  # a lock-up: from here no game ends
        step.insert(0, "if s.marker == 2:\n    table.note(HIT, False)\n    table.end_turn()\n    return")
    setup = [_action(draw)] if draw(st.booleans()) else []
    if draw(st.booleans()):
        setup.append("table.end_turn(x % rules.players)")
    return TEMPLATE.format(
        players=draw(st.sampled_from((2, 1, 3))),
        weights=draw(st.sampled_from([(1, 2, 3), (5, 0, 1), (0, 1)])),
        marker=draw(st.integers(0, 1)),
        private=secrets and draw(st.booleans()),
        deck=draw(st.sampled_from([(1, 1), (2, 1)])),
        max_turns=draw(st.sampled_from((60, 5))),
        cooperative=draw(st.integers(0, 4)) == 4,
        setup=_indented(*setup),
        step=_indented(*step, draw(st.sampled_from(TURN_ENDINGS))),
        strategy=_indented(draw(st.sampled_from(PREFERENCES))),
    )
