"""Text, tables and charts for a role's matchups and its equilibrium mix."""

import itertools
from collections.abc import Sequence

from fairgame.authoring.label_keys import snake_case
from fairgame.authoring.metrics import MAX_MATCHUP_LABELS
from fairgame.documents import numbers, phrases
from fairgame.documents.document import Block, Cell, Chart, Details, Grid, Heading, Paragraph, Table
from fairgame.documents.phrases import join_list
from fairgame.evaluation.evidence import Evidence, Reading
from fairgame.questions.roles.role_balance import Matchups, RoleVerdict
from fairgame.stats.intervals import Estimate
from fairgame.stats.matrix_games import MixedStrategy

MAX_TABLE_LABELS = 8  # more labels get a list of the most one-sided matchups
MAX_LISTED = 10  # matchups in that list
DRAW_WARNING_SHARE = 0.02  # a matchup with a higher share of winnerless games gets a warning
MAX_MIX_RANGE = 0.2  # the widest range of a share in a mix that is worth stating


def reading_cell(reading: Reading, share: bool = True) -> Cell:
    if reading.exact:
        return Cell(numbers.exact(reading.estimate, share, digits=3))
    return phrases.simulated_cell(reading.estimate, share)


def matchup_sentences(result: RoleVerdict) -> list[str]:
    """Return what is established of cycles, and of labels that nobody would pick."""
    matchups = result.matchups
    sentences = []
    if matchups and matchups.cycles:
        kind = "rock-paper-scissors" if len(matchups.cycles[0]) == 3 else "a cycle, like rock-paper-scissors"
        sentences.append(f"The {result.role.name} matchups have {kind}: {_describe_cycle(result, matchups.cycles[0])}.")
    if matchups and matchups.mix and matchups.beats and matchups.mix.unpicked:
        names = _quoted(result, [matchups.met[index] for index in matchups.mix.unpicked], "or")
        sentences.append(f"Players who choose their {result.role.name} to win would never pick {names}.")
    return sentences


def matchup_blocks(evidence: Evidence, result: RoleVerdict, folded: bool) -> list[Block]:
    """Return the matchup chart and table, the cycles and the mix. `folded` collapses the tables."""
    matchups, match = result.matchups, evidence.match
    if not matchups:
        if len(result.labels) <= MAX_MATCHUP_LABELS or match.seats == 1:
            return []
        key = f"win.{snake_case(result.role.name)}[{result.ranked[0].key}].vs[*]"
        text = f"With over {MAX_MATCHUP_LABELS} labels there is no grid of matchups. To see those of one:"
        return [Paragraph(text, "quiet", phrases.command(evidence, "simulate", "--metric", key))]
    if all(matchups.grid[row][column].estimate.value is None for row in matchups.met for column in matchups.met):
        return []
    order = [result.labels.index(one) for one in result.ranked]
    duel = match.seats == 2 and not match.game.cooperative
    table = _table(result, matchups, order, duel)
    blocks: list[Block] = [Heading("Partners" if match.game.cooperative else "Matchups")]
    blocks += [_chart(evidence, result, matchups, order, duel), Details("The figures", [table]) if folded else table]
    blocks += _draw_warning(result, matchups) if duel else []
    blocks += [
        Paragraph(f"{'Rock-paper-scissors' if len(one) == 3 else 'A cycle'}: {_describe_cycle(result, one)}.")
        for one in matchups.cycles
    ]
    if matchups.mix:
        return [*blocks, Heading("What good players would pick"), *_mix_blocks(result, matchups, matchups.mix, folded)]
    return blocks + _no_mix_blocks(evidence, result, matchups)


def _draw_warning(result: RoleVerdict, matchups: Matchups) -> list[Block]:
    """Warn that 49% need not be behind, where a matchup is known to leave many games without a winner."""

    def draw_share(pair: tuple[int, int], end: str) -> float:
        shares = [getattr(matchups.grid[one][other].estimate, end) for one, other in (pair, pair[::-1])]
        return 0.0 if None in shares else round(1 - sum(shares), 10)

    pairs = [pair for pair in itertools.combinations(matchups.met, 2) if draw_share(pair, "high") > DRAW_WARNING_SHARE]
    if not pairs:
        return []
    pair = max(pairs, key=lambda pair: draw_share(pair, "value"))
    text = f"Nobody wins {_percent(draw_share(pair, 'value'))} of the games between {_quoted(result, pair)}."
    return [Paragraph(f"{text} So hold a share against that of the other side, and not against 50%.")]


def _quoted(result: RoleVerdict, indices: Sequence[int], conjunction: str = "and") -> str:
    return join_list([f'"{result.labels[index].name}"' for index in indices], conjunction)


def _describe_cycle(result: RoleVerdict, cycle: Sequence[int]) -> str:
    names = [f'"{result.labels[index].name}"' for index in cycle]
    pairs = zip(names, [*names[1:], names[0]], strict=True)
    return join_list([f"{one} beats {other}" for one, other in pairs], most=len(names))


def _one_sided(matchups: Matchups) -> list[tuple[int, int]]:
    """Return the (winner, loser) pairs with a significant lead, largest lead first."""

    def lead(pair: tuple[int, int]) -> float:
        return round(matchups.grid[pair[0]][pair[1]].value - matchups.grid[pair[1]][pair[0]].value, 10)

    return sorted(matchups.beats, key=lead, reverse=True)


def _chart(evidence: Evidence, result: RoleVerdict, matchups: Matchups, order: list[int], duel: bool) -> Chart:
    match = evidence.match
    many = len(order) > MAX_TABLE_LABELS
    cells = [
        [Estimate() if duel and row == column else matchups.grid[row][column].estimate for column in order]
        for row in order
    ]
    shares = [[one.value for one in row] for row in cells]
    texts = [["" if one is None else f"{one * 100:.0f}{'' if many else '%'}" for one in row] for row in shares]
    names = [result.labels[index].name for index in order]
    known = [one for row in cells for one in row if one.value is not None]
    margin = "" if matchups.exact or not known else f" ({numbers.margin(known, share=True)})"
    relation = "against" if duel else "at a table with"
    axis = f"{'Percent' if many else 'Share'} of the win for the row {relation} the column{margin}"
    title = f"Each {result.role.name} {relation} each"
    if matchups.beats:
        one, other = _one_sided(matchups)[0]
        first, second = (numbers.brief(matchups.grid[a][b].estimate, True) for a, b in ((one, other), (other, one)))
        title = f"Most one-sided: {_quoted(result, [one])} wins {first} and {_quoted(result, [other])} {second}"
    numbered = [str(index + 1) for index in range(len(names))]
    rows = [f"{name} {number}" for name, number in zip(names, (f"({one})" for one in numbered), strict=True)]
    middle = evidence.reading("win").value / match.seats
    drawing = Grid(rows if many else names, numbered if many else names, shares, texts, middle, axis)
    return Chart(title, f"{axis}. The figures follow in a table.", drawing)


def _table(result: RoleVerdict, matchups: Matchups, order: list[int], duel: bool) -> Table:
    """Return the matchup matrix, or a list of the most one-sided pairs if it is too wide."""

    def cell(row: int, column: int) -> Cell:
        mirror = duel and row == column
        return (
            Cell("mirror" if result.mirrors else "", tone="quiet")
            if mirror
            else reading_cell(matchups.grid[row][column])
        )

    names = [one.name for one in result.labels]
    if len(order) <= MAX_TABLE_LABELS:
        rows: list[list[Cell | str]] = [[names[row], *(cell(row, column) for column in order)] for row in order]
        return Table([f"The row wins, {'against' if duel else 'with'}", *(names[column] for column in order)], rows)
    pairs = [(row, column) for row in order for column in order if row != column]
    pairs = _one_sided(matchups) or sorted(pairs, key=lambda pair: -round(matchups.grid[pair[0]][pair[1]].value, 10))
    rows = [
        [names[one], names[other], reading_cell(matchups.grid[one][other]), reading_cell(matchups.grid[other][one])]
        for one, other in pairs[:MAX_LISTED]
    ]
    caption = f"The {'most one-sided' if matchups.beats else 'highest'} matchups. The JSON has them all."
    return Table(["First", "Second", "First wins", "Second wins"], rows, caption, "ll")


def _mix_blocks(result: RoleVerdict, matchups: Matchups, mix: MixedStrategy, folded: bool) -> list[Block]:
    """Describe the Nash equilibrium over labels, and how firmly the games determine it."""
    order = sorted(range(len(matchups.met)), key=lambda index: (-(mix.shares[index].value or 0), mix.costs[index]))
    names = [result.labels[index].name for index in matchups.met]
    settled = all((one.high or 0) - (one.low or 0) <= MAX_MIX_RANGE for one in mix.shares)
    if settled:
        picked = [f'"{names[at]}" {_percent(mix.shares[at].value)}' for at in order if mix.shares[at].value]
        text = f"Players who pick to win would settle on {join_list(picked)} of the time."
    elif matchups.exact:
        text = "Many mixes are equally good, and the table has the range of each share."
    else:
        text = "These games do not pin the mix down: a small change in the matchups moves it far."
    if mix.unpicked:
        text += f" Nobody would pick {_quoted(result, [matchups.met[place] for place in mix.unpicked], 'or')}."
    if not matchups.beats:
        text += " No matchup is known to be beyond the tolerance."
    rows: list[list[Cell | str]] = [
        [names[at], _mix_share_cell(mix, at), numbers.points(mix.costs[at]) if at in mix.unpicked else ""]
        for at in order
    ]
    table = Table([phrases.capitalise_first(result.role.name), "Picked", "What picking it costs"], rows)
    note = "This is the mix that no pick beats, when both pick blind, may pick alike, and then play as in these games."
    if not matchups.exact:
        note += " A range holds 95% of the mixes when the matchups are redrawn within their noise."
    shown = Details("The mix", [table]) if folded and (len(rows) > MAX_TABLE_LABELS or not settled) else table
    return [Paragraph(text), shown, Paragraph(note, "quiet")]


def _percent(share: float | None) -> str:
    return "under 1%" if 0 < (share or 0) < 0.005 else f"{(share or 0) * 100:.0f}%"


def _mix_share_cell(mix: MixedStrategy, index: int) -> Cell:
    value, low, high = map(_percent, mix.shares[index])
    return (
        Cell("never", tone="bad") if index in mix.unpicked else Cell(value, f"{low} to {high}" if low != high else "")
    )


def _no_mix_blocks(evidence: Evidence, result: RoleVerdict, matchups: Matchups) -> list[Block]:
    """Explain why no equilibrium is given, and name any label that leads or trails all others."""
    if evidence.match.game.cooperative or result.by_score or result.dealing == "tied":
        return []
    if evidence.match.seats == 2:
        return [Paragraph("Some pairs met too seldom to work out the mix that good players would pick.", "quiet")]
    text = "With more than two seats the best pick depends on the whole table, so no mix is given."
    for end, verb in enumerate(("leads", "trails")):
        indices = [
            one for one in matchups.met if sum(pair[end] == one for pair in matchups.beats) == len(matchups.met) - 1
        ]
        if indices:
            text += f" {_quoted(result, indices)} {verb} every other {result.role.name} that it sits with."
    return [Paragraph(text)]
