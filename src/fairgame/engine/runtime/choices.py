"""Decisions: asking a player to choose, and what a strategy may ask about the decision."""

from fairgame.authoring.state import Ints
from fairgame.engine.runtime.bars import (
    Fate,
    accept,
    barred,
    is_withheld,
    mark_offers,
    mark_wanted,
    player_asked,
    take_back,
)
from fairgame.engine.runtime.chance import uniform
from fairgame.engine.runtime.frame import DECISIONS, SEAT_RADIX, UNSET, Frame, Halt, Mode, PlayerKind, Source
from fairgame.engine.runtime.offers import (
    clear_offers,
    legal,
    nth_legal,
    offer_all,
    offer_block,
    offer_block_count,
    withdraw,
)
from fairgame.engine.runtime.primitives import bit_count, call_policy, run_strategy, unsigned_less
from fairgame.engine.runtime.scripts import MAX_SCRIPT_LENGTH, halt, is_scripted, record_outcome
from fairgame.engine.runtime.turns import checked_seat
from fairgame.engine.runtime.views import remember, remember_view, update_view, watch_choice, watch_view
from fairgame.errors import RuleFileError


def choose(t: Frame, decision: int, seat: int = UNSET) -> int:
    """Ask a seat to choose among all the options of a decision. A forced choice asks nobody."""
    if t.offered:
        raise RuleFileError("Options were offered, but table.choose asks among all. Use table.choose_offered.")
    _begin_decision(t, decision, seat)
    t.choices = t.options[t.decision]
    if t.any_barred or t.has_marks:
        return _choose_within_bars(t)
    return _decide(t) if t.choices > 1 else 0


def choose_offered(t: Frame, decision: int, seat: int = UNSET, otherwise: int = UNSET) -> int:
    """Ask a seat to choose among the offered options, and clear them. With none offered, return `otherwise`."""
    _begin_decision(t, decision, seat)
    if not t.offered:
        if otherwise == UNSET:
            raise RuleFileError(
                "Nothing was offered before table.choose_offered."
                " Offer something, or give otherwise= a number, such as -1."
            )
        return otherwise
    options = t.options[t.decision]
    choices = out_of_range = 0
    for block in range(offer_block_count(t)):
        choices += bit_count(offer_block(t, block))
        out_of_range |= offer_block(t, block) >> min(max(options - 32 * block, 0), 32)
    t.choices = choices
    if out_of_range:
        raise RuleFileError(
            f"Option {nth_legal(t, choices - 1)} was offered, but this decision has 0 to {options - 1}."
            " Offer only those, or give it more options."
        )
    if t.any_barred or t.has_marks:
        return _choose_within_bars(t)
    option = _decide(t) if choices > 1 else nth_legal(t, 0)
    clear_offers(t)
    return option


def choose_among(t: Frame, decision: int, among: Ints, seat: int = UNSET, otherwise: int = UNSET) -> int:
    """Offer the options whose cells are not 0, and ask as `choose_offered` does."""
    offer_all(t, among)
    return choose_offered(t, decision, seat, otherwise)


def advise(t: Frame) -> None:
    """Set `t.advice` to this frame's answer to the open choice at which a frame with the same memory has halted."""
    _begin_decision(t, DECISIONS + t.decision, t.asked)
    t.advice = _decide(t)


def about(t: Frame, decision: int) -> bool:
    """Return whether this is the decision that is being asked."""
    return _decision_index(t, decision) == t.decision


def random_legal(t: Frame) -> int:
    """Return a legal option uniformly at random, from the players' stream."""
    return nth_legal(t, uniform(t, Source.PLAYER, t.choices))


def _decision_index(t: Frame, decision: int) -> int:
    if not unsigned_less(decision - DECISIONS, t.decision_count):
        raise RuleFileError("This needs a decision: an IntEnum under @game.decision, or what game.decision() returned.")
    return decision - DECISIONS


def _begin_decision(t: Frame, decision: int, seat: int) -> None:
    """Record which decision is being asked, of which seat, and whose `SeatConfig` answers it."""
    t.decision = _decision_index(t, decision)
    t.asked = t.seat if seat == UNSET else checked_seat(t, seat)
    if t.symmetric:
        t.player = 0
    else:
        t.player = t.searcher if t.is_rollout else player_asked(t)


def _choose_within_bars(t: Frame) -> int:
    """Ask for an option that is not barred, unless there is no other, and clear the offers."""
    if t.has_marks:
        mark_offers(t)
    if t.choices > 1 and legal(t, barred(t)):
        withdraw(t, barred(t))
    option = _decide(t) if t.choices > 1 else nth_legal(t, 0)
    while t.has_marks and mark_wanted(t, option) and t.choices > 1:
        take_back(t, option)
        option = _decide(t) if t.choices > 1 else nth_legal(t, 0)
    accept(t, option)
    clear_offers(t)
    return option


def _repeat_choice(t: Frame) -> int:
    """After a rewind, return the option that was chosen here, or -1 if it is to be chosen again among fewer."""
    first = -1
    while t.calls < t.replayed:
        entry, t.calls = t.calls, t.calls + 1
        if t.sources[entry] >= Source.CHOICE:
            _recall(t, t.script[entry])
            if t.fates[entry] != Fate.ABANDONED:
                return t.script[entry]
            first = t.script[entry] if first < 0 else first
            take_back(t, t.script[entry])
    if t.choices:
        return -1
    # Every option leaks, so the seat keeps the one that it liked best.
    _recall(t, record_outcome(t, Source.CHOICE + t.asked, first, -1, 1.0, 1.0))
    t.fates[t.calls - 1] = Fate.FINAL
    return first


def _recall(t: Frame, option: int) -> None:
    """Put a repeated choice back into the asked seat's memory."""
    if t.remembers and t.seating[t.player] == PlayerKind.OPEN:
        _remember_decision(t)
        remember(t, t.asked, option)
    if t.memory_size and t.seating[t.player] == PlayerKind.POLICY:
        watch_view(t, t.asked)
        watch_choice(t, t.asked, option)


def _decide(t: Frame) -> int:
    """Return the option that the current player chooses."""
    if t.rewinds and t.peeking:
        halt(t, Halt.PEEK)
    if t.rewinds and t.calls < t.replayed:
        repeated = _repeat_choice(t)
        if repeated >= 0:
            return repeated
    kind = t.seating[t.player]
    if kind == PlayerKind.OPEN:
        return _decide_open(t)
    if kind == PlayerKind.RANDOM:
        option = random_legal(t)
    elif kind == PlayerKind.POLICY:
        option = _decide_by_policy(t)
    else:
        update_view(t, t.asked)
        option = run_strategy(t, t.strategies[t.player])
        if (t.any_barred or t.has_marks) and is_withheld(t, option):
            option = random_legal(t)
        if not legal(t, option):
            raise RuleFileError(f"{option} is not a legal option. Check ask.legal(option) before you return it.")
    return option if t.mode == Mode.PLAIN else record_outcome(t, Source.CHOICE + t.asked, option, -1, 1.0, 1.0)


def _decide_by_policy(t: Frame) -> int:
    """Have the player's kernel choose. It leaves its option in `t.advice`."""
    if t.memory_size:
        watch_view(t, t.asked)
    if call_policy(t.policy_table + 16 * t.player, t):
        halt(t, t.halt)  # the solver has cut off this branch, in the kernel's draw
    if t.memory_size:
        watch_choice(t, t.asked, t.advice)
    return t.advice


def _decide_open(t: Frame) -> int:
    """Handle a choice that is made outside the step, by the solver, a bot or a person. Halt if it has no answer yet."""
    if t.calls >= MAX_SCRIPT_LENGTH:
        raise RuleFileError(
            f"best, search and play can follow {MAX_SCRIPT_LENGTH:,} rolls and choices in a step. Split this one."
        )
    if t.remembers:
        _remember_decision(t)
    if t.mode == Mode.EXPLORED:
        option = _explore_choice(t)
    else:
        if not is_scripted(t):
            halt(t, Halt.CHOICE)
        option = record_outcome(t, Source.CHOICE + t.asked, t.script[t.calls], -1, 1.0, 1.0)
    if t.remembers:
        remember(t, t.asked, option)
    return option


def _remember_decision(t: Frame) -> None:
    """Add the decision, the visible state and the legal options to the asked seat's information state."""
    remember(t, t.asked, t.asked + SEAT_RADIX * (t.rotation + SEAT_RADIX * t.decision))
    remember_view(t, t.asked)
    for block in range(offer_block_count(t)):
        remember(t, t.asked, t.offers[block] if t.choices < t.options[t.decision] else -1)


def _explore_choice(t: Frame) -> int:
    """Return the option of an open choice that the solver is to explore now.

    Only a choice at the first entry after the settled ones is branched on. A later one halts the step, and becomes a
    node of its own.
    """
    if t.calls > t.settled:
        halt(t, Halt.CHOICE)
    if t.calls == t.settled:
        t.opened = 1 + t.asked + SEAT_RADIX * (player_asked(t) + SEAT_RADIX * t.decision)
        t.open_info_state = t.info_state_hash[t.asked] if t.remembers else 0
    option = t.script[t.calls] if is_scripted(t) else nth_legal(t, 0)
    next_outcome = option + 1
    while next_outcome < t.options[t.decision] and not legal(t, next_outcome):
        next_outcome += 1
    next_outcome = next_outcome if next_outcome < t.options[t.decision] else -1
    return record_outcome(t, Source.CHOICE + t.asked, option, next_outcome, 1.0, 1.0)
