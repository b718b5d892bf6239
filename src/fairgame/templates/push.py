"""Push your luck: draw treasure from a bag, and surface before the second shark."""

from enum import IntEnum

import fairgame as fg

TOKENS = ("coin", "pearl", "shark")
COIN, PEARL, SHARK = range(len(TOKENS))  # in the code a token is its place in that list


# Numbers that you may want to change. Try one without editing this file: add --set dives=5 to a command.
class Rules(fg.Rules):
    players: int = fg.rule(2, "People at the table", min=2, max=6)
    dives: int = fg.rule(3, "Turns that each player gets", min=1)
    tokens: tuple[int, ...] = fg.rule((4, 2, 3), "Coins, pearls and sharks in the bag", min=2)
    pearl_value: int = fg.rule(3, "Points for a pearl; a coin gives 1", min=0)


# All that changes during a game. Add a field for each thing that you would track on the table.
class State(fg.State):
    bag: fg.Ints = fg.array(len(TOKENS), labels=TOKENS)  # a count of each token, so s.bag[SHARK] is the sharks left
    haul: int = 0  # found in this dive, and not yet safe
    banked: fg.Ints = fg.per_seat()  # a number for each seat. Seats count from 0 here, and from 1 in results
    dives_done: int = 0


game = fg.Game("My Game", Rules, State)
BITTEN = game.event("bitten", "A dive ends with the second shark")  # the report counts each event


@game.decision  # what a player may choose. Number the options from 0
class Move(IntEnum):
    DRAW = 0
    SURFACE = 1


@game.setup  # runs once, first
def fill_the_bag(s, rules, table):
    for token in range(len(TOKENS)):
        s.bag[token] = rules.tokens[token]


@game.step  # the rulebook: it runs until the game ends. Here a turn is several steps, one for each choice
def step(s, rules, table):
    # Surface to bank your haul, or draw a token. The first shark is a warning, and the second takes the haul.
    if table.choose(Move) == Move.SURFACE:
        s.banked[table.seat] += s.haul
        end_the_dive(s, rules, table, bitten=False)
        return
    token = table.draw(s.bag)  # all chance and choices go through `table`
    if token == COIN:
        s.haul += 1
    elif token == PEARL:
        s.haul += rules.pearl_value
    elif sharks_drawn(s, rules) == 2:
        end_the_dive(s, rules, table, bitten=True)


def end_the_dive(s, rules, table, bitten):
    # Put the tokens back and pass the bag. After the last dive, the most points win.
    table.note(BITTEN, bitten)
    fill_the_bag(s, rules, table)
    s.haul = 0
    s.dives_done += 1
    if s.dives_done == rules.dives * rules.players:
        table.end(s.banked)
    table.end_turn()


def sharks_drawn(s, rules):
    return rules.tokens[SHARK] - s.bag[SHARK]


@game.strategy  # how the bots choose. The first is the default. Try --play "wary(enough=5)"
def wary(s, rules, ask, enough=3):
    """After the first shark, surface once the haul is enough."""
    return Move.SURFACE if sharks_drawn(s, rules) > 0 and s.haul >= enough else Move.DRAW
