"""Elevator Action: race down your building, opening doors that hide supplies, terrorists and ways to slow a rival."""

from enum import IntEnum

import fairgame as fg

GUESS = "The deck was never published"


class Door(IntEnum):
    TERRORIST = 0
    BULLET = 1
    TWO_BULLETS = 2
    VEST = 3
    TWO_VESTS = 4
    BACK_UP = 5
    EXTRA_DOORS = 6
    FREEZE = 7
    EMPTY = 8


class Rules(fg.Rules):
    players: int = fg.rule(4, "People at the table", min=2, max=6)
    top: int = fg.rule(50, "The top floor", assumed="Not stated. Nobody goes above it")
    goal: int = fg.rule(20, "The floor to reach. It wins at once, before any door")
    bullets: int = fg.rule(3, "Bullets at the start", min=0)
    vests: int = fg.rule(1, "Vests at the start", min=0)
    elevator: tuple[int, ...] = fg.rule((6, 9, 9, 6), "Cards that go down 1, 2, 3... floors", min=0, assumed=GUESS)
    terrorists: int = fg.rule(
        14, "Terrorist cards", min=0, assumed=f"{GUESS}. Each deck is reshuffled when it runs out"
    )
    bullet_cards: tuple[int, ...] = fg.rule((3, 3), "Cards with 1 bullet and with 2", min=0, assumed=GUESS)
    vest_cards: tuple[int, ...] = fg.rule((2, 2), "Cards with 1 vest and with 2", min=0, assumed=GUESS)
    attacks: tuple[int, ...] = fg.rule(
        (4, 4, 4),
        "Back up, extra doors and freeze cards",
        min=0,
        assumed=f"{GUESS}. Each lasts one turn, two alike do not stack, and a back up comes before the elevator",
    )
    empty_rooms: int = fg.rule(4, "Door cards that do nothing", min=0, assumed=GUESS)
    most_doors: int = fg.rule(3, "The most doors in a turn", min=2, assumed="Not stated. Dying ends the turn")
    any_target: bool = fg.rule(
        False, "Extra doors and freeze may be played on yourself", assumed="The rules say so only of back up"
    )
    respawn_kit: bool = fg.rule(
        False, "The dead get the starting bullets and vests again", assumed="They keep their cards, which are none"
    )
    setback: int = fg.rule(0, "The most floors that a death costs, or 0 for all the way to the top", min=0)
    head_start: tuple[int, ...] = fg.rule((0, 0, 0, 0, 0, 0), "Floors below the top at which each seat starts", min=0)

    def check(self) -> None:
        if len(self.bullet_cards) != 2 or len(self.vest_cards) != 2 or len(self.attacks) != 3:
            raise fg.RuleError("bullet_cards and vest_cards need two numbers each, and attacks needs three.")
        if not sum(self.elevator) or not sum(door_deck(self)):
            raise fg.RuleError("The elevator deck and the door deck each need at least one card.")
        if len(self.head_start) < self.players:
            raise fg.RuleError(f"head_start needs a number for each of the {self.players} seats.")
        if self.top - max(self.head_start[: self.players]) <= self.goal:
            raise fg.RuleError(f"Everybody must start above floor {self.goal}. Raise top.")


def door_deck(rules: Rules) -> tuple[int, ...]:
    """Return how many there are of each `Door`."""
    bullets, vests, attacks = rules.bullet_cards, rules.vest_cards, rules.attacks
    return (
        rules.terrorists,
        bullets[0],
        bullets[1],
        vests[0],
        vests[1],
        attacks[0],
        attacks[1],
        attacks[2],
        rules.empty_rooms,
    )


class State(fg.State):
    floor: fg.Ints = fg.per_seat(start=lambda rules: [rules.top - ahead for ahead in rules.head_start[: rules.players]])
    bullets: fg.Ints = fg.per_seat(start=lambda rules: rules.bullets)
    vests: fg.Ints = fg.per_seat(start=lambda rules: rules.vests)
    backed_up: fg.Ints = fg.per_seat()  # these three are 1 if the card waits for that player's next turn
    extra_doors: fg.Ints = fg.per_seat()
    frozen: fg.Ints = fg.per_seat()
    deaths: fg.Ints = fg.per_seat()
    elevator: fg.Ints = fg.array(lambda rules: len(rules.elevator), start=lambda rules: rules.elevator)
    doors: fg.Ints = fg.array(len(Door), start=door_deck, labels=Door)  # four face-down piles are as good as one
    opened: bool = False  # whether the game's first door has been


game = fg.Game("Elevator Action", Rules, State)
game.variant("respawn_kit", "The dead get 3 bullets and a vest again", respawn_kit=True)
game.variant("second_wind", "A death costs at most 5 floors, and brings a new kit", setback=5, respawn_kit=True)

TARGET = game.decision("target", labels=lambda rules: [f"seat {seat + 1}" for seat in range(rules.players)])

DEATH = game.event("death", "A turn's doors kill the player", labels=("first", "again"))
DEATHS = game.event("deaths", "A player's deaths in a finished game")
DIED = game.event("died", "A player has died by the end of the game")
COMEBACK = game.event("comeback", "The winner has died")
FIRST_DOOR = game.event("first_door", "The first door of the game hides a terrorist")


@game.decision
class Search(IntEnum):
    STOP = 0
    OPEN = 1


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    me = table.seat
    ride(s, rules, table, me)
    if s.floor[me] <= rules.goal:
        finish(s, rules, table, me)
        return
    survives = open_doors(s, rules, table, me)
    table.note(DEATH, not survives, min(s.deaths[me], 1))
    if not survives:
        die(s, rules, me)
    table.end_turn()


def ride(s: State, rules: Rules, table: fg.Table, me: int) -> None:
    if s.backed_up[me]:
        s.floor[me] = min(s.floor[me] + 2, rules.top)
    if not s.frozen[me]:
        if s.elevator.sum() == 0:
            for card, copies in enumerate(rules.elevator):
                s.elevator[card] = copies
        s.floor[me] -= table.draw(s.elevator) + 1
    s.backed_up[me], s.frozen[me] = 0, 0


def open_doors(s: State, rules: Rules, table: fg.Table, me: int) -> bool:
    """Open the doors that the player must, and any more that they dare. Say whether they survive."""
    must, s.extra_doors[me] = 1 + s.extra_doors[me], 0
    for door in range(rules.most_doors):
        if door >= must and table.choose(Search) == Search.STOP:
            break
        if not use(s, rules, table, me, draw_door(s, rules, table)):
            return False
    return True


def draw_door(s: State, rules: Rules, table: fg.Table) -> int:
    if s.doors.sum() == 0:
        for card, copies in enumerate(door_deck(rules)):
            s.doors[card] = copies
    card = table.draw(s.doors)
    if not s.opened:
        s.opened = True
        table.note(FIRST_DOOR, card == Door.TERRORIST)
    return card


def use(s: State, rules: Rules, table: fg.Table, me: int, card: int) -> bool:
    """Use a door card, and say whether the player survives it."""
    if card == Door.TERRORIST:
        if s.bullets[me] > 0:
            s.bullets[me] -= 1
        elif s.vests[me] > 0:
            s.vests[me] -= 1
        else:
            return False
    elif card in (Door.BULLET, Door.TWO_BULLETS):
        s.bullets[me] += 1 if card == Door.BULLET else 2
    elif card in (Door.VEST, Door.TWO_VESTS):
        s.vests[me] += 1 if card == Door.VEST else 2
    elif card != Door.EMPTY:
        attack(s, rules, table, me, card)
    return True


def attack(s: State, rules: Rules, table: fg.Table, me: int, card: int) -> None:
    for seat in range(rules.players):
        table.offer(seat, seat != me or card == Door.BACK_UP or rules.any_target)
    target = table.choose_offered(TARGET)
    if card == Door.BACK_UP:
        s.backed_up[target] = 1
    elif card == Door.EXTRA_DOORS:
        s.extra_doors[target] = 1
    else:
        s.frozen[target] = 1


def die(s: State, rules: Rules, me: int) -> None:
    s.deaths[me] += 1
    s.floor[me] = min(s.floor[me] + rules.setback, rules.top) if rules.setback else rules.top
    if rules.respawn_kit:
        s.bullets[me], s.vests[me] = rules.bullets, rules.vests


def finish(s: State, rules: Rules, table: fg.Table, winner: int) -> None:
    for seat in range(rules.players):
        table.note(DEATHS, s.deaths[seat], seat=seat)
        table.note(DIED, s.deaths[seat] > 0, seat=seat)
    table.note(COMEBACK, s.deaths[winner] > 0)
    table.win(winner)


@game.strategy
def attack_leader(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Open no more doors than you must, and attack the rival on the lowest floor, or any of those who tie."""
    if ask.about(Search):
        return Search.STOP
    leader, ties = -1, 0
    for seat in range(rules.players):
        if seat != ask.seat and (leader < 0 or s.floor[seat] <= s.floor[leader]):
            ties = ties + 1 if leader >= 0 and s.floor[seat] == s.floor[leader] else 1
            leader = seat if ask.chance(1, ties) else leader
    return leader


@game.strategy
def attack_anyone(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Open no more doors than you must, and attack any rival."""
    if ask.about(Search):
        return Search.STOP
    return (ask.seat + 1 + ask.pick(rules.players - 1)) % rules.players


@game.strategy
def well_armed(s: State, rules: Rules, ask: fg.Ask, spare: int = 3) -> int:
    """Attack the leader, and open another door while you have `spare` bullets and vests or more."""
    if ask.about(Search):
        return Search.OPEN if s.bullets[ask.seat] + s.vests[ask.seat] >= spare else Search.STOP
    return attack_leader(s, rules, ask)


@game.strategy
def card_counter(s: State, rules: Rules, ask: fg.Ask, risk: float = 0.35) -> int:
    """Attack the leader, and open another door if it cannot kill and under `risk` of the pile are terrorists."""
    if ask.about(Search):
        is_safe = s.bullets[ask.seat] + s.vests[ask.seat] > 0 or s.doors[Door.TERRORIST] == 0
        return Search.OPEN if is_safe and s.doors[Door.TERRORIST] < risk * s.doors.sum() else Search.STOP
    return attack_leader(s, rules, ask)


@game.formula()
def odds_of_a_terrorist(rules: Rules) -> dict[str, float]:
    return {"event.first_door.rate": rules.terrorists / sum(door_deck(rules))}
