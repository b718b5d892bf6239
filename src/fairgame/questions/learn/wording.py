"""Words, charts and records a learned player's strength and habits."""

from collections.abc import Sequence
from typing import Any

from fairgame.documents import numbers
from fairgame.documents.document import Block, Cell, Chart, Heading, Lines, Paragraph, Series, Table, Tone
from fairgame.documents.phrases import join_list, option_name, simulated_cell
from fairgame.evaluation.good_play import Contest, is_sound
from fairgame.learning.habits import Pick
from fairgame.players.match import Match
from fairgame.questions.learn.habits import Habits, Timing
from fairgame.questions.learn.strength import Strength
from fairgame.stats.intervals import Estimate

MAX_NAMED = 5


def strength_blocks(match: Match, strength: Strength) -> list[Block]:
    """Return the verdict on a player's strength, the chart of its progress, and its result against each play."""
    hardest, share = strength.contests[0], not match.for_score
    blocks: list[Block] = [_verdict(match, strength)]
    if strength.rival:
        blocks.append(_rival(match, strength.rival))
    games, results = zip(*strength.curve, strict=True)
    steps = "; ".join(f"after {numbers.count(n, 'game')}: {numbers.brief(one, share)}" for n, one in strength.curve)
    against = "" if match.has_no_rivals else f' against "{hardest.play}"'
    lines = Lines(
        [Series("learned", games, results)],
        x_axis="Games of training",
        axis=_measure(match),
        share=share,
        line=hardest.usual.value,
        line_label=f'"{hardest.play}"' if match.has_no_rivals or match.for_score else "An even share",
    )
    title = f"After {numbers.count(games[-1], 'game')} of training it gets {numbers.brief(results[-1], share)}{against}"
    blocks.append(Chart(title, f"{_measure(match)} {steps}.", lines))
    rows = [
        [Cell(one.play), simulated_cell(one.result, share), _usual_cell(one.usual, share)] for one in strength.contests
    ]
    if match.has_no_rivals:
        table = Table(["Play", _measure(match)], [["learned", rows[0][1]], *([row[0], row[2]] for row in rows)])
    else:
        table = Table(["Among", "It gets", "One of them gets"], rows, f"{_measure(match)}, taking each seat in turn")
    blocks.append(table)
    if strength.too_slow:
        blocks.append(Paragraph(f"Left out: {_quoted(strength.too_slow)}, which cannot run as machine code.", "quiet"))
    return blocks


def habit_blocks(match: Match, habits: Habits) -> list[Block]:
    """Return what a player does, in the game's words."""
    sentences = []
    if habits.openings:
        openings = [
            f"{option_name(match, *pick)} in {numbers.number(share, True, 2)} of games"
            for pick, share in habits.openings
        ]
        sentences.append(f"It opens with {join_list(openings)}.")
    if habits.early:
        sentences.append(f"Early on it takes {_timings(match, habits.early, late=False)}.")
    if habits.late:
        sentences.append(f"Late in the game it takes {_timings(match, habits.late, late=True)}.")
    if habits.never:
        sentences.append(
            f"It never or hardly ever takes {join_list([option_name(match, *one) for one in habits.never], 'or', 8)}."
        )
    blocks: list[Block] = [Paragraph(text) for text in sentences]
    if habits.departures:
        rows: list[list[Cell | str]] = [
            [
                option_name(match, *one.pick),
                option_name(match, *one.instead_of),
                numbers.number(one.times, digits=2),
                _gain(match, one.gain),
            ]
            for one in habits.departures[:MAX_NAMED]
        ]
        caption = f'What "{habits.strategy}" gains by copying just one of its habits'
        blocks.append(Table(["It takes", "Most often in place of", "Times a game", "Gain"], rows, caption, "llrr"))
    elif habits.strategy:
        blocks.append(
            Paragraph(f'No single one of its habits was shown to help "{habits.strategy}" by itself.', "quiet")
        )
    return [Heading("Its habits"), *blocks] if blocks else []


def learn_record(match: Match, strength: Strength, habits: Habits) -> dict[str, Any]:
    """Return the keys of the JSON."""

    def pick(one: Pick) -> dict[str, str]:
        return {"decision": match.game.decisions[one.decision].name, "option": one.name}

    def timings(found: Sequence[Timing]) -> list[dict[str, Any]]:
        return [{**pick(one.pick), "early": one.early, "late": one.late} for one in found]

    departures = [
        {**pick(one.pick), "instead_of": one.instead_of.name, "times": one.times, "gain": one.gain}
        for one in habits.departures
    ]
    return {
        "judged_on": "score" if match.for_score else "win",
        "curve": [
            {"games": games, "against": strength.contests[0].play, **result._asdict()}
            for games, result in strength.curve
        ],
        "against": {one.play: one.result for one in strength.contests},
        "usual": {one.play: one.usual for one in strength.contests},
        "rival": strength.rival and strength.rival.result,
        "habits": {
            "openings": [{**pick(one), "share": share} for one, share in habits.openings],
            "early": timings(habits.early),
            "late": timings(habits.late),
            "never": [pick(one) for one in habits.never],
            "strategy": habits.strategy,
            "departures": departures,
        },
        "left_out": strength.too_slow,
    }


def _verdict(match: Match, strength: Strength) -> Paragraph:
    hardest, share = strength.contests[0], not match.for_score
    result, usual = numbers.simulated(hardest.result, share), numbers.brief(hardest.usual, share)
    if match.has_no_rivals:
        did = f"scores {result} on average" if match.for_score else f"wins {result} of games"
        facts = f'it {did}, where "{hardest.play}" gets {usual}'
    else:
        did = f"scores {result} on average" if match.for_score else f"takes {result} of the wins"
        facts = f'against "{hardest.play}" it {did}, where one more "{hardest.play}" would get {usual}'
    tone: Tone
    if (hardest.gain.low or 0.0) > 0:
        lead, tone = "is stronger than every other play" if match.game.strategies else "beats random play", "good"
    elif (hardest.gain.high or 0.0) < 0:
        lead, tone = f'is weaker than "{hardest.play}"', "warning"
    else:
        lead, tone = f'is about as strong as "{hardest.play}"', "note"
    advice = " More --effort may mend that." if tone == "warning" else ""
    return Paragraph(f"The learned player {lead}: {facts}.{advice}", tone)


def _rival(match: Match, rival: Contest) -> Paragraph:
    share = not match.for_score
    result, usual = numbers.simulated(rival.result, share), numbers.brief(rival.usual, share)
    did = f"scores {result} on average" if match.for_score else f"takes {result} of the wins"
    text = f"A rival trained only to beat it {did}, where a copy of it would get {usual}."
    if share and is_sound(match, rival.gain, 0.0):
        return Paragraph(f"{text} So it is still well short of the best play.", "warning")
    return Paragraph(text, "note")


def _measure(match: Match) -> str:
    if match.for_score:
        return "Mean score"
    return "Games won" if match.has_no_rivals else "Share of the wins"


def _usual_cell(usual: Estimate, share: bool) -> Cell:
    return Cell(numbers.number(usual.value, share)) if usual.low == usual.high else simulated_cell(usual, share)


def _gain(match: Match, gain: Estimate) -> Cell:
    figure = numbers.simulated(gain) if match.for_score else numbers.lift(gain)
    return Cell(figure.value, figure.range)


def _timings(match: Match, timings: Sequence[Timing], late: bool) -> str:
    parts: list[str] = []
    for one in timings[:MAX_NAMED]:
        now, other = (
            numbers.number(round(rate, 2), True, 2)
            for rate in ((one.late, one.early) if late else (one.early, one.late))
        )
        first = " of its chances" if not parts else ""
        parts.append(f"{option_name(match, *one.pick)} ({now}{first}, against {other} {'early' if late else 'late'})")
    return join_list(parts)


def _quoted(plays: Sequence[str]) -> str:
    return join_list([f'"{play}"' for play in plays])
