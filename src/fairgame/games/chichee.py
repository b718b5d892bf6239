"""Chichee: raise a pet until it is talented. A model of the economy, not the action."""

from enum import IntEnum

import fairgame as fg

GUESS = "Only the structure of the game is known"
ACTIVITIES = 4  # the first actions, skills and items go together: exploring trains running, and boots help it


class Skill(IntEnum):
    RUNNING = 0
    ART = 1
    SWIMMING = 2
    FLYING = 3
    INTELLIGENCE = 4


class Rules(fg.Rules):
    turns: int = fg.rule(200, "Actions in the whole game", min=1, max=10_000, assumed=GUESS)
    talents: int = fg.rule(3, "Skills to master", min=1, max=len(Skill), assumed=GUESS)
    mastery: int = fg.rule(10, "The top of a skill", min=1, assumed=GUESS)
    meter: int = fg.rule(10, "The top of health, hunger, tiredness, happiness and loyalty", min=1, assumed=GUESS)
    ease: float = fg.rule(0.2, "Chance of success with nothing to help", min=0, max=1, assumed=GUESS)
    helps: tuple[float, ...] = fg.rule(
        (0.2, 0.2, 0.15, 0.2), "What full skill, happiness and loyalty, and a tool, add to it", min=0, assumed=GUESS
    )
    learning: tuple[float, ...] = fg.rule(
        (0.15, 0.35), "Chance to gain a point of skill by failure, and by success", min=0, max=1, assumed=GUESS
    )
    insight: float = fg.rule(0.2, "Chance that a success trains intelligence too", min=0, max=1, assumed=GUESS)
    panic: float = fg.rule(0.3, "Share of failures that are panics, which hurt and tire", min=0, max=1, assumed=GUESS)
    fling: float = fg.rule(0.3, "Chance that a fling gives a point of flying", min=0, max=1, assumed=GUESS)
    anger: int = fg.rule(1, "Happiness and loyalty that a fling costs", min=0, assumed=GUESS)
    care: int = fg.rule(1, "Health that a rest gives back, and loyalty that a meal does", min=0, assumed=GUESS)
    prize: int = fg.rule(3, "Coins for a mini-game", min=0, assumed=GUESS)
    food_price: int = fg.rule(2, "Coins for a meal, which ends hunger", min=0, assumed=GUESS)
    tool_price: int = fg.rule(6, "Coins for one activity's tool", min=0, assumed=GUESS)
    toy_price: int = fg.rule(3, "Coins for a toy, which fills happiness once", min=0, assumed=GUESS)

    def check(self) -> None:
        if len(self.helps) != 4 or len(self.learning) != 2:
            raise fg.RuleError("helps takes four numbers, and learning takes two.")


class State(fg.State):
    turn: int = 0
    health: int = 0
    hunger: int = 0
    tiredness: int = 0
    happiness: int = 0
    loyalty: int = 0
    coins: int = 0
    skill: fg.Ints = fg.array(len(Skill), labels=Skill)
    tool: fg.Ints = fg.array(ACTIVITIES)


game = fg.Game("Chichee", Rules, State)
game.variant(
    "short",
    "Two small talents in a few turns, small enough to solve",
    turns=6, talents=2, mastery=2, meter=3, ease=0.35, learning=(0.2, 1.0), insight=0.25, fling=0.7,
    prize=2, food_price=0, tool_price=2, toy_price=2,
)  # fmt: skip
game.variant("even_plans", "Intelligence comes half as often", insight=0.1)


@game.decision
class Action(IntEnum):
    EXPLORE = 0
    BUILD = 1
    SWIM = 2
    FLY = 3
    FLING = 4
    FEED = 5
    REST = 6
    MINI_GAME = 7
    BUY = 8


@game.decision
class Item(IntEnum):
    BOOTS = 0
    SPADE = 1
    FLOAT = 2
    KITE = 3
    TOY = 4


DID = game.event("did", "The action of a turn", labels=Action)
SUCCESS = game.event("success", "An activity succeeds")
PANIC = game.event("panic", "A failure is a panic")
MASTERED = game.event("mastered", "A skill reaches its top", labels=Skill)
UNCONSCIOUS = game.event("unconscious", "Health reaches 0")


@game.setup
def setup(s: State, rules: Rules, table: fg.Table) -> None:
    s.health = rules.meter
    s.happiness = s.loyalty = (rules.meter + 1) // 2


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    action = choose_action(s, rules, table)
    table.note(DID, label=action)
    if action < ACTIVITIES:
        activity(s, rules, table, action)
    elif action == Action.FLING:
        s.happiness = max(s.happiness - rules.anger, 0)
        s.loyalty = max(s.loyalty - rules.anger, 0)
        train(s, rules, table, int(Skill.FLYING), rules.fling)
    elif action == Action.FEED:
        s.coins -= rules.food_price
        s.hunger = 0
        s.loyalty = min(s.loyalty + rules.care, rules.meter)
    elif action == Action.REST:
        s.tiredness = 0
        s.health = min(s.health + rules.care, rules.meter)
    elif action == Action.MINI_GAME:
        s.coins += rules.prize
    else:
        buy(s, rules, table)

    s.turn += 1
    if s.health == 0:
        table.note(UNCONSCIOUS)
        table.end()
    elif sum(points == rules.mastery for points in s.skill) >= rules.talents:
        table.win(0)
    elif s.turn == rules.turns:
        table.end()
    table.end_turn()


def choose_action(s: State, rules: Rules, table: fg.Table) -> int:
    """A worn-out pet must rest. A starving one is inactive until it is fed, but its owner can still earn the meal."""
    table.offer(Action.REST)
    if s.tiredness < rules.meter:
        for action in range(Action.FLING + 1):
            table.offer(action, s.hunger < rules.meter)
        table.offer(Action.FEED, s.hunger > 0 and s.coins >= rules.food_price)
        table.offer(Action.MINI_GAME)
        table.offer(Action.BUY, s.coins >= rules.toy_price or (s.coins >= rules.tool_price and s.tool.min() == 0))
    return int(table.choose_offered(Action))


def activity(s: State, rules: Rules, table: fg.Table, which: int) -> None:
    success = table.chance(success_chance(s, rules, which))
    table.note(SUCCESS, success)
    s.hunger += 1
    s.tiredness += 1
    train(s, rules, table, which, rules.learning[int(success)])
    if success:
        s.happiness = min(s.happiness + 1, rules.meter)
        train(s, rules, table, int(Skill.INTELLIGENCE), rules.insight)
    else:
        s.happiness = max(s.happiness - 1, 0)
        panics = table.chance(rules.panic)
        table.note(PANIC, panics)
        if panics:
            s.health -= 1
            s.tiredness = min(s.tiredness + 1, rules.meter)


def success_chance(s: State, rules: Rules, which: int) -> float:
    mood = (rules.helps[1] * s.happiness + rules.helps[2] * s.loyalty) / rules.meter
    ability = rules.helps[0] * s.skill[which] / rules.mastery + (rules.helps[3] if s.tool[which] else 0.0)
    return min(rules.ease + mood + ability, 1.0)


def train(s: State, rules: Rules, table: fg.Table, skill: int, chance: float) -> None:
    if s.skill[skill] < rules.mastery and table.chance(chance):
        s.skill[skill] += 1
        if s.skill[skill] == rules.mastery:
            table.note(MASTERED, label=skill)


def buy(s: State, rules: Rules, table: fg.Table) -> None:
    for tool in range(ACTIVITIES):
        table.offer(tool, s.coins >= rules.tool_price and not s.tool[tool])
    table.offer(Item.TOY, s.coins >= rules.toy_price)
    item = int(table.choose_offered(Item))
    if item == Item.TOY:
        s.coins -= rules.toy_price
        s.happiness = rules.meter
    else:
        s.coins -= rules.tool_price
        s.tool[item] = 1


@game.strategy
def trainer(s: State, rules: Rules, ask: fg.Ask, tools: bool = True) -> int:
    """Master one activity at a time, and buy its tool first."""
    which = 0
    while which < ACTIVITIES - 1 and s.skill[which] == rules.mastery:
        which += 1
    return practise(s, rules, ask, which, tools)


@game.strategy
def frugal(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Master one activity at a time, and buy only food."""
    return trainer(s, rules, ask, False)


@game.strategy
def all_rounder(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Train the weakest of the first three activities, with tools."""
    which = 0
    for other in range(ACTIVITIES - 1):
        if s.skill[other] < s.skill[which]:
            which = other
    return practise(s, rules, ask, which, True)


@game.strategy
def flinger(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Play as the trainer does, but teach the last talent by flinging, when loyalty no longer matters."""
    mastered = sum(points == rules.mastery for points in s.skill)
    is_last = mastered == rules.talents - 1 and s.skill[Skill.FLYING] < rules.mastery
    if is_last and ask.about(Action) and ask.legal(Action.FLING):
        return Action.FLING
    return trainer(s, rules, ask)


def practise(s: State, rules: Rules, ask: fg.Ask, which: int, tools: bool) -> int:
    """Look after the pet, get the activity's tool if it is wanted, and then do the activity."""
    if ask.about(Item):
        return which if ask.legal(which) else ask.random()
    if s.hunger == rules.meter:
        return Action.FEED if ask.legal(Action.FEED) else Action.MINI_GAME
    if s.health == 1 and rules.meter > 1 and rules.care > 0:
        return Action.REST
    if tools and not s.tool[which]:
        return Action.BUY if s.coins >= rules.tool_price else Action.MINI_GAME
    return which
