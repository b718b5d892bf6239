"""What both versions of Lucky Star share: the board, the parties and the teams."""

from enum import IntEnum

import fairgame as fg

START, STAR = 1, 100
UNPUBLISHED = "The board was never published"


class Party(IntEnum):
    ALL_FORWARD = 0
    ALL_BACK = 1
    FIRST_AND_LAST_SWAP = 2


class Board(fg.Rules):
    players: int = fg.rule(4, "People at the table", min=2, max=6)
    team_size: int = fg.rule(
        1,
        "Players in a team",
        min=1,
        max=3,
        assumed="Partners sit apart and share the win. There are always two teams or more, even if they are uneven",
    )
    arrow_from: tuple[int, ...] = fg.rule(
        (5, 12, 27, 36, 47, 58, 68, 73, 86, 96), "Blocks with an arrow", min=2, max=99, assumed=UNPUBLISHED
    )
    arrow_to: tuple[int, ...] = fg.rule(
        (18, 31, 9, 55, 29, 76, 44, 88, 61, 78), "Where each arrow points", min=2, max=99, assumed=UNPUBLISHED
    )
    black_every: int = fg.rule(7, "Multiples of this are black blocks", min=1, assumed=UNPUBLISHED)
    party_blocks: tuple[int, ...] = fg.rule(
        (25, 50, 75, 90),
        "Blocks that set off a party",
        min=2,
        max=99,
        assumed="Never published. Only the block that your own move ends on takes effect",
    )
    party_odds: tuple[int, ...] = fg.rule(
        (1, 1, 1),
        "Odds of each party: all go forward 2, all go back 3, the first and the last swap",
        min=0,
        assumed="Never published. No party or card carries anyone onto the star. In a tie the earliest seat swaps",
    )

    def check(self) -> None:
        if len(self.arrow_from) != len(self.arrow_to) or len(set(self.arrow_from)) < len(self.arrow_from):
            raise fg.RuleError("arrow_from and arrow_to take one block for each arrow, and a block has one arrow.")
        if len(self.party_odds) != len(Party) or sum(self.party_odds) == 0:
            raise fg.RuleError("party_odds takes three numbers, not all 0.")


class Pawns(fg.State):
    block: fg.Ints = fg.per_seat(start=START)
    homeward: fg.Ints = fg.per_seat()  # 1 after the turn at the star, which only the skill version has
    held: fg.Ints = fg.per_seat()  # anybody may count a hand


def seats(rules: Board) -> list[str]:
    return [f"seat {seat + 1}" for seat in range(rules.players)]


def are_partners(rules: Board, one: int, other: int) -> bool:
    teams = max(2, rules.players // rules.team_size)
    return one % teams == other % teams


def win_with_partners(rules: Board, table: fg.Table, winner: int) -> None:
    for seat in range(rules.players):
        if are_partners(rules, winner, seat):
            table.win(seat)


def after_arrow(rules: Board, block: int) -> int:
    for arrow in range(len(rules.arrow_from)):
        if rules.arrow_from[arrow] == block:
            return rules.arrow_to[arrow]
    return block


def is_black(rules: Board, block: int) -> bool:
    return START < block < STAR and block % rules.black_every == 0


def progress(block: int, homeward: int) -> int:
    return 2 * STAR - block if homeward else block


def carry(s: Pawns, seat: int, block: int) -> None:
    """Move a pawn by a card or a party, which never takes it onto the star or home."""
    if s.block[seat] != STAR or block < STAR:
        s.block[seat] = min(max(block, START + s.homeward[seat]), STAR - 1)


def push(s: Pawns, seat: int, forward: int) -> None:
    carry(s, seat, s.block[seat] + (-forward if s.homeward[seat] else forward))


def swap(s: Pawns, one: int, other: int) -> None:
    """Two pawns change blocks, and each keeps its own direction."""
    here, there = s.block[one], s.block[other]
    carry(s, one, there)
    carry(s, other, here)


def hold_party(s: Pawns, rules: Board, table: fg.Table) -> int:
    party, first, last = table.pick(rules.party_odds), 0, 0
    for seat in range(rules.players):
        if party != Party.FIRST_AND_LAST_SWAP:
            push(s, seat, 2 if party == Party.ALL_FORWARD else -3)
        come = progress(s.block[seat], s.homeward[seat])
        first = seat if come > progress(s.block[first], s.homeward[first]) else first
        last = seat if come < progress(s.block[last], s.homeward[last]) else last
    if party == Party.FIRST_AND_LAST_SWAP:
        swap(s, first, last)
    return party


def odds_of_parties(rules: Board) -> dict[str, float]:
    return {f"event.party[{one.name.lower()}].rate": rules.party_odds[one] / sum(rules.party_odds) for one in Party}
