"""Offers, decisions, and what a strategy may ask about one."""

from fairgame.authoring.errors import RuleFileError
from fairgame.native.runtime.chance import evenly
from fairgame.native.runtime.frame import DECISIONS, SEATS, UNSET, Frame, Halt, Mode, Seat, Source
from fairgame.native.runtime.primitives import bit_count, call, is_below, nth_bit, run_strategy
from fairgame.native.runtime.scripts import enter, halt, is_scripted
from fairgame.native.runtime.turns import checked_seat


def offer(t: Frame, option: int, when: bool = True) -> None:
    possible = is_below(option, t.most_options)
    if when & (not possible):
        raise RuleFileError(f"table.offer({option}): no decision has such an option.")
    place = option if possible else 0
    t.offers[place >> 5] |= int(when) << (place & 31)
    t.offered |= int(when)


def choose(t: Frame, decision: int, seat: int = UNSET) -> int:
    if t.offered:
        raise RuleFileError("Options were offered, but table.choose asks among all. Use table.choose_offered.")
    _pose(t, decision, seat)
    t.choices = t.options[t.decision]
    return _decide(t) if t.choices > 1 else 0


def choose_offered(t: Frame, decision: int, seat: int = UNSET, otherwise: int = UNSET) -> int:
    _pose(t, decision, seat)
    if not t.offered:
        if otherwise == UNSET:
            raise RuleFileError("Nothing was offered before table.choose_offered. Offer something, or give otherwise=.")
        return otherwise
    options = t.options[t.decision]
    choices = beyond = 0
    for word in range(_offer_words(t)):
        choices += bit_count(t.offers[word])
        beyond |= t.offers[word] >> min(max(options - 32 * word, 0), 32)
    t.choices = choices
    if beyond:
        raise RuleFileError(
            f"Option {nth_legal(t, choices - 1)} was offered, but this decision has 0 to {options - 1}."
        )
    option = _decide(t) if choices > 1 else nth_legal(t, 0)
    clear_offers(t)
    return option


def clear_offers(t: Frame) -> None:
    t.offered = 0
    for word in range(_offer_words(t)):
        t.offers[word] = 0


def about(t: Frame, decision: int) -> bool:
    return _decision_index(t, decision) == t.decision


def legal(t: Frame, option: int) -> bool:
    if not is_below(option, t.options[t.decision]):
        return False
    return not t.offered or (t.offers[option >> 5] >> (option & 31)) & 1 == 1


def any_legal(t: Frame) -> int:
    return nth_legal(t, evenly(t, Source.PLAYER, t.choices))


def nth_legal(t: Frame, n: int) -> int:
    """Return legal option number `n`, from 0."""
    if not t.offered:
        return n
    word = 0
    while word + 1 < _offer_words(t) and n >= bit_count(t.offers[word]):
        n -= bit_count(t.offers[word])
        word += 1
    return 32 * word + nth_bit(t.offers[word], n)


def show_view(t: Frame, seat: int) -> None:
    """Copy a seat's own rows of the private fields into its view, where all else stays 0."""
    for field in range(t.private_count):
        length = t.privates[2 * field + 1]
        row = t.privates[2 * field] + seat * length
        for cell in range(row, row + length):
            t.views[seat * t.cell_count + cell] = t.cells[cell]


def _offer_words(t: Frame) -> int:
    return (t.most_options + 31) >> 5


def _decision_index(t: Frame, decision: int) -> int:
    if not is_below(decision - DECISIONS, t.decision_count):
        raise RuleFileError("This needs a decision: an IntEnum under @game.decision, or what game.decision() returned.")
    return decision - DECISIONS


def _pose(t: Frame, decision: int, seat: int) -> None:
    t.decision = _decision_index(t, decision)
    t.asked = t.seat if seat == UNSET else checked_seat(t, seat)
    player = t.asked - t.shift
    t.player = 0 if t.alike else player + (t.players if player < 0 else 0)


def _decide(t: Frame) -> int:
    who = t.seating[t.player]
    if who == Seat.RANDOM:
        option = any_legal(t)
    elif who == Seat.STRATEGY:
        show_view(t, t.asked)
        option = run_strategy(t, t.strategies[t.player])
        if not legal(t, option):
            raise RuleFileError(f"{option} is not a legal option.")
    elif t.mode == Mode.EXPLORED:
        return _try_each(t)
    else:
        option = t.script[t.calls] if is_scripted(t) else call(t.hook_at, t)
    return option if t.mode == Mode.PLAIN else enter(t, Source.CHOICE, option, -1, 1.0, 1.0)


def _try_each(t: Frame) -> int:
    """An open choice is explored at the first entry after the settled ones. A later one is a node of its own."""
    if t.calls > t.settled:
        halt(t, Halt.CHOICE)
    if t.calls == t.settled:
        t.opened = 1 + t.asked + SEATS * t.decision
    option = t.script[t.calls] if is_scripted(t) else nth_legal(t, 0)
    following = option + 1
    while following < t.options[t.decision] and not legal(t, following):
        following += 1
    return enter(t, Source.CHOICE, option, following if following < t.options[t.decision] else -1, 1.0, 1.0)
