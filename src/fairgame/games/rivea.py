"""Rivea: dodge bullets for gold, and buy upgrades to reach the last boss. A model of the economy, not the action."""

from enum import IntEnum

import fairgame as fg

GUESS = "Only the structure of the game is known"


class Upgrade(IntEnum):
    SLOW_SHIELD = 0
    GOLD_SHIELD = 1
    GOLD_BOMB = 2


class Medal(IntEnum):
    GOLD = 0  # no hits
    SILVER = 1  # one
    BRONZE = 2  # more


class Rules(fg.Rules):
    levels: int = fg.rule(12, "Levels to pass", min=1, max=100, assumed=GUESS)
    boss_every: int = fg.rule(4, "Levels in a chapter, which ends with a boss", min=2, assumed=GUESS)
    attempts: int = fg.rule(100, "Attempts in the whole game", min=1, max=10_000, assumed=GUESS)
    waves: tuple[int, ...] = fg.rule((1, 1, 1, 2, 2, 2), "Gold in each wave, times the chapter", min=0, assumed=GUESS)
    quota: int = fg.rule(6, "Gold that passes a level, times the chapter", min=0, assumed=GUESS)
    energy: int = fg.rule(6, "Energy that kills a boss, at 1 a wave", min=1, max=100, assumed=GUESS)
    lives: int = fg.rule(3, "Hits that end an attempt, and lose its gold", min=1, max=100, assumed=GUESS)
    danger: float = fg.rule(0.45, "Chance of a hit in level 1, with no skill", min=0, max=1, assumed=GUESS)
    rise: float = fg.rule(0.085, "What each later level adds to that chance", min=0, max=1, assumed=GUESS)
    skill: float = fg.rule(0.3, "What the player's skill takes off that chance", min=0, max=1, assumed=GUESS)
    wall_every: int = fg.rule(3, "Every so many levels, the last wave hits all with no shield", min=1, assumed=GUESS)
    prices: tuple[int, ...] = fg.rule((80, 100, 120), "Gold for each rank of an upgrade", min=0, assumed=GUESS)
    slowing: float = fg.rule(0.12, "Share of hits that a Slow Shield rank avoids", min=0, max=1, assumed=GUESS)
    gilding: float = fg.rule(0.08, "Share of hits that a Gold Shield rank turns to gold", min=0, max=1, assumed=GUESS)
    shield_gold: int = fg.rule(1, "Extra gold for such a hit, times the chapter", min=0, assumed=GUESS)
    bomb_gold: int = fg.rule(1, "Extra gold a rank for the bombed first wave, times the chapter", min=0, assumed=GUESS)

    def check(self) -> None:
        if not self.waves or not self.prices:
            raise fg.RuleError("waves and prices each take at least one number.")


class State(fg.State):
    passed: int = 0  # so also the next level, counting from 0
    attempts: int = 0
    gold: int = 0
    rank: fg.Ints = fg.array(len(Upgrade), labels=Upgrade)
    shopped: bool = False


game = fg.Game("Rivea", Rules, State)
game.variant(
    "short",
    "One chapter of shorter levels, small enough to solve",
    levels=3, boss_every=3, wall_every=2, attempts=8, waves=(1, 1, 2), quota=3, energy=4, lives=2,
    rise=0.25, prices=(4, 8),
)  # fmt: skip
game.variant("even_shields", "A weaker Slow Shield and a stronger Gold Shield", slowing=0.11, gilding=0.11)


def level_names(rules: Rules) -> list[str]:
    return [f"level {level + 1}" for level in range(rules.levels)]


TRIED = game.event("tried", "An attempt at a level not yet passed", labels=level_names)
STUCK = game.event("stuck", "The attempts run out at this level", labels=level_names)
MEDAL = game.event("medal", "The medal for passing a new level", labels=Medal)
BOUGHT = game.event("bought", "A rank of an upgrade is bought", labels=Upgrade)
REPLAYED = game.event("replayed", "The attempt is at an earlier level, for gold")
FIRST_TRY = game.event("first_try", "The game's first attempt passes")


@game.decision
class Shop(IntEnum):
    SLOW_SHIELD = 0
    GOLD_SHIELD = 1
    GOLD_BOMB = 2
    NOTHING = 3


@game.decision
class Route(IntEnum):
    GO_ON = 0
    REPLAY = 1


EARLIER = game.decision("earlier", labels=level_names)


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    if not s.shopped:
        shop(s, rules, table)
        s.shopped = True
        return
    level = choose_level(s, rules, table)
    passes, hits, gold = attempt(s, rules, table, level)
    table.note(REPLAYED, level < s.passed)
    if s.attempts == 0:
        table.note(FIRST_TRY, passes)
    if passes:
        s.gold += gold * chapter(rules, level)
    if level == s.passed:
        table.note(TRIED, label=level)
        if passes:
            table.note(MEDAL, label=min(hits, len(Medal) - 1))
            s.passed += 1

    s.attempts += 1
    s.shopped = False
    if s.passed == rules.levels:
        table.win(0)
    elif s.attempts == rules.attempts:
        table.note(STUCK, label=s.passed)
        table.end()
    table.end_turn()


def shop(s: State, rules: Rules, table: fg.Table) -> None:
    for upgrade in range(len(Upgrade)):
        table.offer(upgrade, s.rank[upgrade] < len(rules.prices) and s.gold >= rules.prices[s.rank[upgrade]])
    table.offer(Shop.NOTHING)
    choice = int(table.choose_offered(Shop))
    if choice != Shop.NOTHING:
        s.gold -= rules.prices[s.rank[choice]]
        s.rank[choice] += 1
        table.note(BOUGHT, label=choice)


def choose_level(s: State, rules: Rules, table: fg.Table) -> int:
    if s.passed == 0 or table.choose(Route) == Route.GO_ON:
        return s.passed
    for level in range(s.passed):
        table.offer(level, not is_boss(rules, level))
    return table.choose_offered(EARLIER)


def attempt(s: State, rules: Rules, table: fg.Table, level: int) -> tuple[bool, int, int]:
    """Play a level. Return whether it is passed, the hits taken, and the gold before the chapter multiplies it."""
    boss, walled, danger = is_boss(rules, level), is_walled(s, rules, level), hit_chance(s, rules, level)
    gilding = min(rules.gilding * s.rank[Upgrade.GOLD_SHIELD], 1.0)
    wave = hits = energy = gold = 0
    while hits < rules.lives and (energy < rules.energy if boss else wave < len(rules.waves)):
        hit = False
        if wave == 0 and s.rank[Upgrade.GOLD_BOMB] > 0:
            gold += rules.bomb_gold * s.rank[Upgrade.GOLD_BOMB]
        elif walled and wave == len(rules.waves) - 1:
            hit = True
        elif table.chance(danger):
            hit = not (gilding > 0 and table.chance(gilding))
            gold += 0 if hit else rules.shield_gold

        if hit:
            hits += 1
        elif boss:
            energy += 1
        else:
            gold += rules.waves[wave]
        wave += 1
    return hits < rules.lives and (boss or gold >= rules.quota), hits, gold


def hit_chance(s: State, rules: Rules, level: int) -> float:
    bare = min(max(rules.danger + rules.rise * level - rules.skill, 0.0), 1.0)
    return bare * max(1 - rules.slowing * s.rank[Upgrade.SLOW_SHIELD], 0.0)


def is_walled(s: State, rules: Rules, level: int) -> bool:
    """Say whether the level has a wave that this player cannot dodge, and so no gold medal."""
    return (level + 1) % rules.wall_every == 0 and s.rank[Upgrade.SLOW_SHIELD] + s.rank[Upgrade.GOLD_SHIELD] == 0


def is_boss(rules: Rules, level: int) -> bool:
    return (level + 1) % rules.boss_every == 0


def chapter(rules: Rules, level: int) -> int:
    return level // rules.boss_every + 1


@game.strategy
def farmer(s: State, rules: Rules, ask: fg.Ask, risk: float = 0.45, reserve: float = 0.3) -> int:
    """Buy the cheapest upgrade. Replay while hits are likelier than `risk`, but for a `reserve` of the attempts."""
    if ask.about(Shop):
        return cheapest(s, ask)
    if ask.about(EARLIER):
        return richest(s, rules, ask)
    has_time = s.attempts < (1 - reserve) * rules.attempts
    can_improve = s.rank.min() < len(rules.prices)
    return Route.REPLAY if has_time and can_improve and hit_chance(s, rules, s.passed) > risk else Route.GO_ON


@game.strategy
def shields(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Play as the farmer does, but save for every rank of the Slow Shield first."""
    if ask.about(Shop) and s.rank[Upgrade.SLOW_SHIELD] < len(rules.prices):
        return Shop.SLOW_SHIELD if ask.legal(Shop.SLOW_SHIELD) else Shop.NOTHING
    return farmer(s, rules, ask)


@game.strategy
def rusher(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Buy the cheapest upgrade, and never replay."""
    return farmer(s, rules, ask, reserve=1.0)


def cheapest(s: State, ask: fg.Ask) -> int:
    choice = int(Shop.NOTHING)
    for upgrade in range(len(Upgrade)):
        if ask.legal(upgrade) and (choice == Shop.NOTHING or s.rank[upgrade] < s.rank[choice]):
            choice = upgrade
    return choice


def richest(s: State, rules: Rules, ask: fg.Ask) -> int:
    """Return the earlier level that pays most, by a rough guess at the chance to pass it."""
    choice, most = 0, -1.0
    for level in range(s.passed):
        pay = chapter(rules, level) * (1 - hit_chance(s, rules, level))
        if ask.legal(level) and pay > most:
            choice, most = level, pay
    return choice


@game.formula()
def odds_of_the_first_attempt(rules: Rules) -> dict[str, float]:
    """Add up every pattern of hits that leaves a life and the quota. Nothing is bought yet, unless it is free."""
    from itertools import product
    from math import prod

    if rules.prices[0] == 0 or rules.wall_every == 1 or len(rules.waves) > 16:
        return {}
    p, total = min(max(rules.danger - rules.skill, 0), 1), 0.0
    for hits in product((False, True), repeat=len(rules.waves)):
        gold = sum(pay for pay, hit in zip(rules.waves, hits, strict=True) if not hit)
        if sum(hits) < rules.lives and gold >= rules.quota:
            total += prod(p if hit else 1 - p for hit in hits)
    return {"event.first_try.rate": total}
