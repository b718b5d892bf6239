"""Words and records what a change does under good play."""

from typing import TYPE_CHECKING, Any

from fairgame.documents import numbers
from fairgame.documents.change_tables import change_record, chart, sentences, tables
from fairgame.documents.document import Block, Heading, Paragraph
from fairgame.documents.phrases import join_list, option_name, play_clause
from fairgame.questions.compare.comparison import Comparison

if TYPE_CHECKING:
    from fairgame.questions.compare.good_play import GoodComparison, Shift

MAX_SHIFTS = 3  # named in each direction


def good_play_sentences(analysed: Comparison, good: "GoodComparison | None") -> list[str]:
    """Return what moves under good play, and why."""
    if not good:
        return []
    if (comparison := good.comparison) is analysed:
        stronger = [] if analysed.players else ["The learned player does no better than this play on either side."]
        return [*stronger, *_shift_sentences(good)]
    first, *rest = sentences(comparison.changes, play_clause(comparison.before))
    lead = "Under good play the game has changed." if comparison.has_changed else "Under good play:"
    return [f"{lead} {first}", *_shift_sentences(good), *_contest_sentences(good), *rest]


def good_play_blocks(analysed: Comparison, good: "GoodComparison | None") -> list[Block]:
    """Return the chart and the tables under good play, if that is not the play that was analysed."""
    if not good or good.comparison is analysed:
        return []
    changes = good.comparison.changes
    return [
        Heading("Under good play"),
        *chart("What moves under good play", changes),
        *tables(changes, "Before", "After"),
        *([Paragraph(trained_note(good.comparison), "quiet")] if good.comparison.players else []),
    ]


def trained_note(comparison: Comparison) -> str:
    """Return the note on how the numbers of learned players were obtained."""
    return (
        f"{numbers.count(comparison.games, 'game')} a side (seed {comparison.seed}), shared between"
        f" {comparison.players} separately trained players. The 95% intervals allow for how those players differ."
    )


def good_play_record(good: "GoodComparison | None") -> dict[str, Any] | None:
    """Return the JSON of the comparison under good play, if there is one."""
    if not good:
        return None
    comparison = good.comparison
    decisions = comparison.before.game.decisions
    return {
        "play": [str(player) for player in comparison.before.players],
        "trained_players": comparison.players,
        "n": comparison.games,
        "changes": {one.key: change_record(one) for one in comparison.changes},
        "shifts": [
            {
                "decision": decisions[one.pick.decision].name,
                "option": one.pick.name,
                "before": one.before,
                "after": one.after,
            }
            for one in good.shifts
        ],
    }


def _shift_sentences(good: "GoodComparison") -> list[str]:
    def shift(one: "Shift") -> str:
        old, new = (numbers.number(round(times, 2), digits=2) for times in (one.before, one.after))
        return f"{option_name(good.comparison.before, *one.pick)} (from {old} times a game to {new})"

    by_word = {
        "more": [shift(one) for one in good.shifts if one.after > one.before],
        "less": [shift(one) for one in good.shifts if one.after < one.before],
    }
    return [
        f"The learned players now take {word} of {join_list(picks[:MAX_SHIFTS])}."
        for word, picks in by_word.items()
        if picks
    ]


def _contest_sentences(good: "GoodComparison") -> list[str]:
    """Say how the learned player fares against the analysed play on each side, if it is the stronger on either."""
    if len(good.contests) != 2 or not any((one.gain.low or 0.0) > 0 for one in good.contests):
        return []
    match = good.comparison.before
    old, new = (numbers.brief(one.result, not match.for_score) for one in good.contests)
    if match.has_no_rivals or match.for_score:
        usual = " and ".join(numbers.brief(one.usual, not match.for_score) for one in good.contests)
        return [f'A learned player gets {old} before and {new} after, where "{good.contests[0].play}" gets {usual}.']
    return [f'Against "{good.contests[0].play}", a learned player takes {old} of the wins before and {new} after.']
