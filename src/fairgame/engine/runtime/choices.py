"""Offers, decisions, and what a strategy may ask about one."""

from fairgame.engine.runtime.chance import evenly
from fairgame.engine.runtime.frame import DECISIONS, SEATS, UNSET, Frame, Halt, Mode, PlayerKind, Source
from fairgame.engine.runtime.primitives import bit_count, is_below, nth_bit, run_strategy
from fairgame.engine.runtime.scripts import MOST_CALLS, enter, halt, is_scripted
from fairgame.engine.runtime.turns import checked_seat
from fairgame.engine.runtime.views import remember, remember_view, show_view
from fairgame.errors import RuleFileError


def offer(t: Frame, option: int, when: bool = True) -> None:
    possible = is_below(option, t.most_options)
    if when & (not possible):
        raise RuleFileError(f"table.offer({option}): no decision has such an option. Options count from 0.")
    place = option if possible else 0
    bit = int(when) << (place & 31)
    t.offers[place >> 5] |= bit
    t.offered |= bit


def choose(t: Frame, decision: int, seat: int = UNSET) -> int:
    if t.offered:
        raise RuleFileError("Options were offered, but table.choose asks among all. Use table.choose_offered.")
    _pose(t, decision, seat)
    if barred(t) >= 0:
        for option in range(t.options[t.decision]):
            offer(t, option, True)
        return choose_offered(t, decision, seat, UNSET)
    t.choices = t.options[t.decision]
    return _decide(t) if t.choices > 1 else 0


def choose_offered(t: Frame, decision: int, seat: int = UNSET, otherwise: int = UNSET) -> int:
    _pose(t, decision, seat)
    if not t.offered:
        if otherwise == UNSET:
            raise RuleFileError(
                "Nothing was offered before table.choose_offered."
                " Offer something, or give otherwise= a number, such as -1."
            )
        return otherwise
    options = t.options[t.decision]
    choices = beyond = 0
    for word in range(_offer_words(t)):
        choices += bit_count(_offers(t, word))
        beyond |= _offers(t, word) >> min(max(options - 32 * word, 0), 32)
    t.choices = choices
    if beyond:
        raise RuleFileError(
            f"Option {nth_legal(t, choices - 1)} was offered, but this decision has 0 to {options - 1}."
            " Offer only those, or give it more options."
        )
    if t.bars and choices > 1 and legal(t, barred(t)):
        t.offers[barred(t) >> 5] ^= 1 << (barred(t) & 31)
        t.offered = t.offers[0] if _offer_words(t) == 1 else t.offered
        t.choices = choices = choices - 1
    option = _decide(t) if choices > 1 else nth_legal(t, 0)
    clear_offers(t)
    return option


def advise(t: Frame) -> None:
    """Answer the open choice at which a frame with the same memory has halted."""
    _pose(t, DECISIONS + t.decision, t.asked)
    t.advice = _decide(t)


def clear_offers(t: Frame) -> None:
    t.offered = 0
    for word in range(_offer_words(t)):
        t.offers[word] = 0


def about(t: Frame, decision: int) -> bool:
    return _decision_index(t, decision) == t.decision


def legal(t: Frame, option: int) -> bool:
    if not is_below(option, t.options[t.decision]):
        return False
    return not t.offered or (_offers(t, option >> 5) >> (option & 31)) & 1 == 1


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
    return 32 * word + nth_bit(_offers(t, word), n)


def barred(t: Frame) -> int:
    """Return the option of this decision that the player may not take while there is another, or -1."""
    return t.barred[_player_asked(t) * t.decision_count + t.decision] if t.bars else -1


def _offers(t: Frame, word: int) -> int:
    """Where all options fit in one word, `offered` is a copy of it, which can stay in a register."""
    return t.offered if _offer_words(t) == 1 else t.offers[word]


def _offer_words(t: Frame) -> int:
    return (t.most_options + 31) >> 5


def _decision_index(t: Frame, decision: int) -> int:
    if not is_below(decision - DECISIONS, t.decision_count):
        raise RuleFileError("This needs a decision: an IntEnum under @game.decision, or what game.decision() returned.")
    return decision - DECISIONS


def _pose(t: Frame, decision: int, seat: int) -> None:
    t.decision = _decision_index(t, decision)
    t.asked = t.seat if seat == UNSET else checked_seat(t, seat)
    t.player = 0 if t.symmetric else t.searcher if t.borrowed else _player_asked(t)


def _player_asked(t: Frame) -> int:
    return t.asked - t.rotation + (t.players if t.asked < t.rotation else 0)


def _decide(t: Frame) -> int:
    who = t.seating[t.player]
    if who == PlayerKind.OPEN:
        return _leave_open(t)
    if who == PlayerKind.RANDOM:
        option = any_legal(t)
    else:
        show_view(t, t.asked)
        option = run_strategy(t, t.strategies[t.player])
        if t.bars and option >= 0 and option == barred(t):
            option = any_legal(t)
        if not legal(t, option):
            raise RuleFileError(f"{option} is not a legal option. Check ask.legal(option) before you return it.")
    return option if t.mode == Mode.PLAIN else enter(t, Source.CHOICE + t.asked, option, -1, 1.0, 1.0)


def _leave_open(t: Frame) -> int:
    if t.calls >= MOST_CALLS:
        raise RuleFileError(
            f"best, search and play can follow {MOST_CALLS:,} rolls and choices in a step. Split this one."
        )
    if t.remembers:
        _remember_question(t)
    if t.mode == Mode.EXPLORED:
        option = _try_each(t)
    else:
        if not is_scripted(t):
            halt(t, Halt.CHOICE)
        option = enter(t, Source.CHOICE + t.asked, t.script[t.calls], -1, 1.0, 1.0)
    if t.remembers:
        remember(t, t.asked, option)
    return option


def _remember_question(t: Frame) -> None:
    remember(t, t.asked, t.asked + SEATS * (t.rotation + SEATS * t.decision))
    remember_view(t, t.asked)
    for word in range(_offer_words(t)):
        remember(t, t.asked, t.offers[word] if t.choices < t.options[t.decision] else -1)


def _try_each(t: Frame) -> int:
    """An open choice is explored at the first entry after the settled ones. A later one is a node of its own."""
    if t.calls > t.settled:
        halt(t, Halt.CHOICE)
    if t.calls == t.settled:
        t.opened = 1 + t.asked + SEATS * (_player_asked(t) + SEATS * t.decision)
        t.knows = t.info_state_hash[t.asked] if t.remembers else 0
    option = t.script[t.calls] if is_scripted(t) else nth_legal(t, 0)
    following = option + 1
    while following < t.options[t.decision] and not legal(t, following):
        following += 1
    following = following if following < t.options[t.decision] else -1
    return enter(t, Source.CHOICE + t.asked, option, following, 1.0, 1.0)
