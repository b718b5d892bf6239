"""Kuhn poker: each player antes a chip, gets one card, and may bet one chip more."""

from enum import IntEnum

import fairgame as fg


class Rules(fg.Rules):
    players: int = fg.rule(2, "It is a game for two", min=2, max=2)
    cards: int = fg.rule(3, "How many cards the deck has, all of different rank", min=2)


class State(fg.State):
    deck: fg.Ints = fg.array(lambda rules: rules.cards, start=1, hidden=True)
    card: fg.Ints = fg.per_seat(private=True)  # 0 is the lowest
    stake: fg.Ints = fg.per_seat(start=1)
    moves: int = 0


game = fg.Game("Kuhn poker", Rules, State, plays_for="score")
SHOWDOWN = game.event("showdown", "Nobody folds, so the cards are compared")


@game.decision
class Move(IntEnum):
    PASS = 0  # after a bet, this folds
    BET = 1  # after a bet, this calls


@game.setup
def deal(s: State, rules: Rules, table: fg.Table) -> None:
    s.card[0] = table.draw(s.deck)
    s.card[1] = table.draw(s.deck)


@game.step
def step(s: State, rules: Rules, table: fg.Table) -> None:
    me, rival = table.seat, 1 - table.seat
    s.moves += 1
    if table.choose(Move) == Move.BET:
        s.stake[me] += 1
    folded, level = s.stake[me] < s.stake[rival], s.stake[me] == s.stake[rival]
    if folded or (level and s.moves > 1):
        loser = me if folded or s.card[me] < s.card[rival] else rival
        table.note(SHOWDOWN, not folded)
        table.win(1 - loser)
        table.score(1 - loser, s.stake[loser])
        table.score(loser, -s.stake[loser])
    table.end_turn()


@game.redeal
def redeal(s: State, rules: Rules, table: fg.Table, seat: int) -> None:
    for card in range(rules.cards):
        s.deck[card] = 0 if card == s.card[seat] else 1
    s.card[1 - seat] = table.draw(s.deck)


@game.strategy
def honest(s: State, rules: Rules, ask: fg.Ask) -> Move:
    """Put in a chip only with the top card."""
    return Move.BET if s.card[ask.seat] == rules.cards - 1 else Move.PASS


@game.strategy
def bluffer(s: State, rules: Rules, ask: fg.Ask, bluffs: float = 1 / 3, calls: float = 1 / 3) -> Move:
    """Bet the top card, sometimes bluff with the bottom one, and sometimes call with any other."""
    card, faces_a_bet = s.card[ask.seat], s.stake[1 - ask.seat] > s.stake[ask.seat]
    if card == 0 and not faces_a_bet:
        return Move.BET if ask.chance(bluffs) else Move.PASS
    if card > 0 and faces_a_bet and ask.chance(calls):
        return Move.BET
    return honest(s, rules, ask)


@game.formula(play="honest")
def honest_odds(rules: Rules) -> dict[str, float]:
    """The higher card always takes one chip, and there is a fold whenever the top card is dealt."""
    return {"score.seat1": 0, "event.showdown.rate": 1 - 2 / rules.cards}
